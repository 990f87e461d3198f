#include "importers/formats/trace_event/slices.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/sort.h"
#include "core/model/builder.h"

bool trace_slices_add(struct trace_slices *slices, struct ptop_range time,
                      ptop_location_id location, ptop_payload_id payload, struct ptop_error *err) {
    slices->has_edges |= time.end < TRACE_EARLIEST;
    TRY(!payload.i || PTOP_PUSH(&slices->notes, err, (struct trace_note){.payload = payload}));
    return PTOP_PUSH(&slices->rows, err,
                     (struct trace_slice){time, {location}, payload.i ? slices->notes.len : 0});
}

static inline bool starts_earlier(const void *a, const void *b) {
    return ((const struct trace_slice *)a)->time.start <
           ((const struct trace_slice *)b)->time.start;
}

static inline bool is_outer(const void *a, const void *b) {
    const struct trace_slice *left = a, *right = b;
    return left->time.start < right->time.start ||
           (left->time.start == right->time.start && left->time.end > right->time.end);
}

struct nesting {
    struct trace_slices *slices;
    struct ptop_profile *profile;
    struct ptop_thread *thread;
    struct trace_repairs *repairs;
    struct ptop_error *err;
    PTOP_ARRAY(uint32_t) open; /* rows, outermost first */
};

static struct trace_slice *innermost(const struct nesting *nesting) {
    return &nesting->slices->rows.at[nesting->open.at[nesting->open.len - 1]];
}

static void close_slice(struct nesting *nesting, struct trace_slice end) {
    struct trace_slice *slice = innermost(nesting);
    struct trace_note *notes = nesting->slices->notes.at;
    slice->time.end = end.time.start;
    if (slice->note && end.note)
        notes[slice->note - 1].closing_payload = notes[end.note - 1].payload;
    slice->note = slice->note ? slice->note : end.note;
    nesting->open.len--;
}

/* Leaves only whole slices. */
static bool pair_edges(struct nesting *nesting) {
    struct trace_slices *slices = nesting->slices;
    uint32_t kept = 0;
    if (!slices->has_edges)
        return true;
    TRY(ptop_sort(slices->rows.at, slices->rows.len, sizeof *slices->rows.at, starts_earlier,
                  nesting->err));
    for (uint32_t row = 0; row < slices->rows.len; row++) {
        struct trace_slice slice = slices->rows.at[row];
        if (slice.time.end == TRACE_ENDS) {
            if (nesting->open.len)
                close_slice(nesting, slice);
            else
                nesting->repairs->stray_ends++;
            continue;
        }
        TRY(slice.time.end != TRACE_BEGINS || PTOP_PUSH(&nesting->open, nesting->err, kept));
        nesting->repairs->left_open += slice.time.end == TRACE_UNFINISHED;
        slice.time.end = slice.time.end < TRACE_EARLIEST ? slices->last_time : slice.time.end;
        slices->rows.at[kept++] = slice;
    }
    slices->rows.len = kept;
    nesting->repairs->left_open += nesting->open.len;
    nesting->open.len = 0;
    return true;
}

static bool add_marker(const struct nesting *nesting, const struct trace_slice *slice) {
    const struct ptop_profile *profile = nesting->profile;
    const ptop_function_id function = ptop_stack_function(profile, slice->stack);
    struct ptop_marker marker = {.time = slice->time,
                                 .name = profile->functions.at[function.i].name,
                                 .category = profile->stacks.category[slice->stack.i],
                                 .kind = PTOP_MARKER_INTERVAL};
    if (slice->note) {
        marker.payload = nesting->slices->notes.at[slice->note - 1].payload;
        marker.closing_payload = nesting->slices->notes.at[slice->note - 1].closing_payload;
    }
    return PTOP_PUSH(&nesting->thread->markers, nesting->err, marker);
}

/* A marker keeps the time that the file gave. A slice with a note has one already. */
static bool shorten(struct nesting *nesting, struct trace_slice *slice, int64_t end) {
    TRY(slice->note || add_marker(nesting, slice));
    nesting->repairs->shortened += slice->note != PTOP_NO_ROW;
    slice->note = PTOP_NO_ROW;
    slice->time.end = end;
    return true;
}

/* Of two slices that overlap in part, the later is inside if most of it is; else it cuts the
 * earlier short. Either way little is lost when rounding was the cause. */
static bool leave_finished(struct nesting *nesting, struct ptop_range time) {
    for (; nesting->open.len; nesting->open.len--) {
        struct trace_slice *outer = innermost(nesting);
        if (outer->time.end <= time.start)
            continue;
        if (ptop_time_subtract(time.end, outer->time.end) <=
            ptop_time_subtract(outer->time.end, time.start))
            break;
        TRY(shorten(nesting, outer, time.start));
    }
    return true;
}

static bool nest(struct nesting *nesting) {
    for (uint32_t row = 0; row < nesting->slices->rows.len; row++) {
        struct trace_slice *slice = &nesting->slices->rows.at[row];
        TRY(leave_finished(nesting, slice->time));
        const struct trace_slice *outer = nesting->open.len ? innermost(nesting) : NULL;
        TRY(ptop_intern_stack(nesting->profile, outer ? outer->stack : (ptop_stack_id){0},
                              slice->location, &slice->stack, nesting->err));
        TRY(!slice->note || add_marker(nesting, slice));
        if (outer && slice->time.end > outer->time.end)
            TRY(shorten(nesting, slice, outer->time.end));
        TRY(PTOP_PUSH(&nesting->open, nesting->err, row));
    }
    return true;
}

/* Zones come first, and so are the default. They also take the spans of a measure that cannot be.
 */
static bool find_measure(struct ptop_profile *profile, ptop_string_id name, ptop_measure_id *out,
                         struct ptop_error *err) {
    enum { MOST_MEASURES = 64 };
    const struct ptop_measure spans = {.unit = PTOP_UNIT_NANOSECONDS, .kind = PTOP_SPANS};
    TRY(ptop_intern_measure(profile, "zones", spans, out, err));
    if (!name.i || profile->measures.len >= MOST_MEASURES)
        return true;
    ptop_measure_id named;
    TRY(ptop_intern_measure(profile, ptop_string(profile, name), spans, &named, err));
    if (profile->measures.at[named.i].kind == PTOP_SPANS)
        *out = named;
    return true;
}

static bool add_spans(const struct trace_slices *slices, struct ptop_profile *profile,
                      ptop_thread_id thread, struct ptop_error *err) {
    ptop_measure_id measure;
    struct ptop_series *series;
    TRY(find_measure(profile, slices->measure, &measure, err) &&
        ptop_intern_series(profile, thread, measure, &series, err) &&
        ptop_series_reserve_spans(series, slices->rows.len, err));
    for (uint32_t row = 0; row < slices->rows.len; row++) {
        const struct trace_slice *slice = &slices->rows.at[row];
        const struct ptop_span span = {.start = slice->time.start,
                                       .duration = ptop_range_length(slice->time),
                                       .stack = slice->stack,
                                       .has_parent = profile->stacks.parent[slice->stack.i].i != 0};
        TRY(ptop_series_add_span(series, &span, err));
    }
    return true;
}

bool trace_slices_resolve(struct trace_slices *slices, struct ptop_profile *profile,
                          ptop_thread_id thread, struct trace_repairs *repairs,
                          struct ptop_error *err) {
    struct nesting nesting = {slices, profile, &profile->threads.at[thread.i], repairs, err, {0}};
    const bool ok =
        pair_edges(&nesting) &&
        ptop_sort(slices->rows.at, slices->rows.len, sizeof *slices->rows.at, is_outer, err) &&
        nest(&nesting);
    free(nesting.open.at);
    return ok && (!slices->rows.len || add_spans(slices, profile, thread, err));
}

bool trace_repairs_report(const struct trace_repairs *repairs, struct ptop_profile *profile,
                          struct ptop_error *err) {
    TRY(!repairs->left_open ||
        ptop_add_warning(profile, err, "spans without an end, closed with their thread: %" PRIu64,
                         repairs->left_open));
    TRY(!repairs->shortened ||
        ptop_add_warning(profile, err, "spans that overlap in part, shortened to nest: %" PRIu64,
                         repairs->shortened));
    return true;
}

void trace_slices_free(struct trace_slices *slices) {
    free(slices->rows.at);
    free(slices->notes.at);
    *slices = (struct trace_slices){0};
}
