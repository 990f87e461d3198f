/* Marker rows to markers: an interval may be written as one row or as two. */
#include <math.h>
#include <stdlib.h>

#include "core/base/sort.h"
#include "importers/formats/firefox/marker_payload.h"
#include "importers/formats/firefox/resolve.h"

enum phase { PHASE_INSTANT, PHASE_INTERVAL, PHASE_START, PHASE_END, PHASE_COUNT };

struct pairing {
    const struct resolver *resolver;
    struct raw_thread *raw;
    const struct resolved_tables *tables;
    struct ptop_thread *thread;
    struct ptop_range sampled; /* bounds an interval that has only one end */
    /* Markers that wait for their end, each as its row plus one. */
    struct ptop_map open_by_name, open_requests, last_screenshots;
    uint32_t *opened_before; /* for each marker: the one of its name that was open then */
};

static bool read_timing(struct row row, enum phase *phase, struct ptop_range *time) {
    uint32_t index;
    TRY(row_index(row, MARKER_PHASE, "phases", PHASE_COUNT, false, &index));
    *phase = index;
    /* The time that a phase does not use may hold anything. */
    TRY(row_time(row, *phase == PHASE_END ? MARKER_END : MARKER_START, &time->start));
    time->end = time->start;
    return *phase != PHASE_INTERVAL || row_time(row, MARKER_END, &time->end);
}

static bool read_old_timing(struct row row, const struct payload_facts *facts, enum phase *phase,
                            struct ptop_range *time) {
    const bool is_edge = facts->type == PAYLOAD_TRACING && (facts->opens || facts->closes);
    *phase = !is_edge ? PHASE_INTERVAL : facts->opens ? PHASE_START : PHASE_END;
    if (!is_edge && facts->start != facts->end && nanoseconds_of(facts->start, &time->start) &&
        nanoseconds_of(facts->end, &time->end))
        return true;
    *phase = is_edge ? *phase : PHASE_INSTANT;
    TRY(row_time(row, MARKER_TIME, &time->start));
    time->end = time->start;
    return true;
}

static bool add_allocation(struct pairing *pairing, struct row row,
                           const struct payload_facts *facts) {
    struct table *table = facts->type == PAYLOAD_JS_ALLOCATION ? &pairing->raw->js_allocations
                                                               : &pairing->raw->native_allocations;
    if (!isnan(facts->stack) && !(facts->stack >= 0 && facts->stack < pairing->tables->stack_count))
        return ROW_REFUSE(row, MARKER_DATA, "an index within the stack table",
                          "the allocation's stack is %.15g, which the table lacks", facts->stack);
    const uint32_t time = table_has(row.table, MARKER_START) ? MARKER_START : MARKER_TIME;
    table->layout = &raw_event_layout;
    return table_append(table, EVENT_TIME, cell_number(row_cell(row, time)), row.err) &&
           table_append(table, EVENT_STACK, facts->stack, row.err) &&
           table_append(table, EVENT_WEIGHT, facts->size, row.err) &&
           table_append(table, EVENT_ADDRESS, facts->address, row.err);
}

/* The thread has room for every row. */
static uint32_t add(struct pairing *pairing, struct ptop_marker marker) {
    marker.time.end = PTOP_MAX(marker.time.start, marker.time.end);
    pairing->thread->markers.at[pairing->thread->markers.len] = marker;
    return ++pairing->thread->markers.len;
}

static uint32_t add_open(struct pairing *pairing, struct ptop_marker marker) {
    marker.kind = PTOP_MARKER_UNBOUNDED;
    marker.time.end = pairing->sampled.end;
    return add(pairing, marker);
}

static void close_marker(struct pairing *pairing, uint32_t open, int64_t end,
                         ptop_payload_id payload) {
    struct ptop_marker *marker = &pairing->thread->markers.at[open - 1];
    marker->kind = PTOP_MARKER_INTERVAL;
    marker->time.end = PTOP_MAX(marker->time.start, end);
    marker->closing_payload = payload;
}

static bool remember(struct ptop_map *open, uint64_t key, uint32_t marker, struct ptop_error *err) {
    if (!marker) {
        ptop_map_remove(open, key);
        return true;
    }
    uint32_t *slot = ptop_map_slot(open, key, err);
    TRY(slot);
    *slot = marker;
    return true;
}

static bool add_edge(struct pairing *pairing, struct ptop_marker marker, enum phase phase) {
    uint32_t open = ptop_map_get(&pairing->open_by_name, marker.name.i);
    if (phase == PHASE_START) {
        pairing->opened_before[pairing->thread->markers.len] = open;
        open = add_open(pairing, marker);
    } else if (open) {
        close_marker(pairing, open, marker.time.end, marker.payload);
        open = pairing->opened_before[open - 1];
    } else {
        marker.kind = PTOP_MARKER_UNBOUNDED;
        marker.time.start = PTOP_MIN(marker.time.end, pairing->sampled.start);
        add(pairing, marker);
    }
    return remember(&pairing->open_by_name, marker.name.i, open, pairing->resolver->err);
}

static bool add_request(struct pairing *pairing, struct ptop_marker marker,
                        const struct payload_facts *facts) {
    const uint32_t open = ptop_map_get(&pairing->open_requests, facts->identity);
    if (facts->opens)
        return remember(&pairing->open_requests, facts->identity, add_open(pairing, marker),
                        pairing->resolver->err);
    if (open)
        close_marker(pairing, open, marker.time.end, marker.payload);
    else
        add(pairing, marker);
    ptop_map_remove(&pairing->open_requests, facts->identity);
    return true;
}

static bool add_screenshot(struct pairing *pairing, struct ptop_marker marker, uint64_t window) {
    const uint32_t last = ptop_map_get(&pairing->last_screenshots, window);
    if (last)
        close_marker(pairing, last, marker.time.start, (ptop_payload_id){0});
    return remember(&pairing->last_screenshots, window, add_open(pairing, marker),
                    pairing->resolver->err);
}

static bool add_row(struct pairing *pairing, struct row row) {
    const struct resolver *resolver = pairing->resolver;
    const bool has_phases = table_has(row.table, MARKER_PHASE);
    const struct cell data = row_cell(row, MARKER_DATA);
    struct ptop_marker marker = {.payload = {cell_type(data) == CELL_PAYLOAD ? cell_id(data) : 0}};
    struct payload_facts facts;
    enum phase phase = PHASE_INSTANT;
    if (!payload_read_facts(resolver->import, marker.payload, !has_phases, &facts, row.err))
        return row.err->code != PTOP_E_NOMEM && ROW_REFUSE(row, MARKER_DATA, row.err->expected,
                                                           "in the payload: %s", row.err->message);
    TRY(has_phases ? read_timing(row, &phase, &marker.time)
                   : read_old_timing(row, &facts, &phase, &marker.time));
    if (!resolver->is_processed && facts.type >= PAYLOAD_JS_ALLOCATION)
        return add_allocation(pairing, row, &facts);

    TRY(row_string(row, MARKER_NAME, pairing->tables->strings, false, &marker.name) &&
        resolve_category(resolver, row, MARKER_CATEGORY, &marker.category));
    marker.category = marker.category.i ? marker.category : resolver->profile->default_category;
    marker.kind = phase == PHASE_INSTANT ? PTOP_MARKER_INSTANT : PTOP_MARKER_INTERVAL;
    marker.time = (struct ptop_range){ptop_time_add(marker.time.start, resolver->time_offset),
                                      ptop_time_add(marker.time.end, resolver->time_offset)};
    if (facts.type == PAYLOAD_NETWORK && (facts.opens || facts.closes))
        return add_request(pairing, marker, &facts);
    if (facts.type == PAYLOAD_SCREENSHOT && phase == PHASE_INSTANT)
        return add_screenshot(pairing, marker, facts.identity);
    if (phase == PHASE_START || phase == PHASE_END)
        return add_edge(pairing, marker, phase);
    add(pairing, marker);
    return true;
}

struct turn {
    double time;
    uint32_t row;
};

static inline bool is_earlier(const void *a, const void *b) {
    return ((const struct turn *)a)->time < ((const struct turn *)b)->time;
}

/* Gecko writes its rows in no order; a processed file has them in this one. */
static bool order_rows(const struct resolver *resolver, const struct table *table,
                       struct turn *turns) {
    static const uint32_t columns[] = {MARKER_END, MARKER_START, MARKER_TIME};
    EACH_ROW(row, table, resolver->err) {
        struct turn *turn = &turns[row.index];
        turn->row = row.index;
        for (size_t i = 0; !resolver->is_processed && turn->time == 0 && i < PTOP_COUNT(columns);
             i++)
            if (cell_type(row_cell(row, columns[i])) == CELL_NUMBER)
                turn->time = cell_number(row_cell(row, columns[i]));
    }
    return ptop_sort(turns, table->length, sizeof *turns, is_earlier, resolver->err);
}

bool resolve_markers(const struct resolver *resolver, struct raw_thread *raw,
                     const struct resolved_tables *tables, ptop_thread_id thread) {
    const struct table *table = &raw->markers;
    struct ptop_error *err = resolver->err;
    struct pairing pairing = {.resolver = resolver,
                              .raw = raw,
                              .tables = tables,
                              .thread = &resolver->profile->threads.at[thread.i],
                              .sampled = {INT64_MAX, INT64_MIN}};
    if (pairing.thread->series.len &&
        ptop_series_extent(pairing.thread->series.at, &pairing.sampled))
        pairing.sampled.end = ptop_time_add(pairing.sampled.end, resolver->interval);

    struct turn *turns = NULL;
    bool ok =
        table_require(table, MARKER_NAME, err) &&
        table_require(table, table_has(table, MARKER_TIME) ? MARKER_TIME : MARKER_PHASE, err) &&
        PTOP_RESERVE(&pairing.thread->markers, table->length, err) &&
        PTOP_NEW(pairing.opened_before, table->length, err) &&
        PTOP_NEW(turns, table->length, err) && order_rows(resolver, table, turns);
    for (uint32_t i = 0; ok && i < table->length; i++)
        ok = add_row(&pairing, (struct row){table, turns[i].row, err});
    free(turns);
    free(pairing.opened_before);
    ptop_map_free(&pairing.open_by_name);
    ptop_map_free(&pairing.open_requests);
    ptop_map_free(&pairing.last_screenshots);
    return ok;
}
