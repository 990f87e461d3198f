#include "importers/formats/perfetto/clocks.h"

#include <stdlib.h>

#include "importers/formats/perfetto/fields.h"

enum { BOOT_TIME = 6, FIRST_PRIVATE = 64, LAST_PRIVATE = 127 };

struct reading {
    uint32_t id;
    int64_t time, unit;
    bool is_incremental;
};

/* Each sequence has its own clocks of these ids. */
static bool is_private(uint32_t id) {
    return id >= FIRST_PRIVATE && id <= LAST_PRIVATE;
}

static uint64_t key_of(uint32_t sequence, uint32_t id) {
    return ptop_pair(is_private(id) ? sequence : 0, id);
}

static struct perfetto_clock *find(const struct perfetto_clocks *clocks, uint32_t sequence,
                                   uint32_t id) {
    const uint32_t row = ptop_map_get(&clocks->index, key_of(sequence, id));
    return row ? &clocks->rows.at[row - 1] : NULL;
}

/* By the last snapshot before that time, or else the first. */
static int64_t on_base(const struct perfetto_clock *clock, int64_t time) {
    uint32_t low = 0;
    for (uint32_t high = clock->ties.len; high - low > 1;) {
        const uint32_t middle = low + (high - low) / 2;
        *(clock->ties.at[middle].reading <= time ? &low : &high) = middle;
    }
    return ptop_time_add(time, clock->ties.at[low].offset);
}

static bool to_primary(const struct perfetto_clocks *clocks, uint32_t id, int64_t *time) {
    if (id == (clocks->primary ? clocks->primary : BOOT_TIME))
        return true;
    const struct perfetto_clock *clock = find(clocks, 0, id);
    TRY(clock && clock->ties.len);
    *time = on_base(clock, *time);
    return true;
}

static bool next_reading(struct ptop_text *rest, struct reading *out) {
    struct ptop_protobuf_numbers numbers;
    for (struct ptop_text clock; ptop_protobuf_next_message(rest, SNAPSHOT_CLOCK, &clock);) {
        if (!ptop_protobuf_read_numbers(clock, &numbers) || !(uint32_t)numbers.of[CLOCK_ID])
            continue;
        out->id = (uint32_t)numbers.of[CLOCK_ID];
        out->unit = numbers.of[CLOCK_UNIT] ? (int64_t)numbers.of[CLOCK_UNIT] : 1;
        out->time = perfetto_scale((int64_t)numbers.of[CLOCK_TIME], out->unit);
        out->is_incremental = numbers.of[CLOCK_IS_INCREMENTAL] != 0;
        return true;
    }
    return false;
}

/* The moment of the snapshot: on the primary clock if it can be had, else on any global one. */
static struct reading find_anchor(const struct perfetto_clocks *clocks, struct ptop_text snapshot) {
    struct reading anchor = {0};
    for (struct reading reading; next_reading(&snapshot, &reading);) {
        if (reading.id == clocks->primary)
            return reading;
        if (is_private(reading.id) || anchor.id == clocks->primary)
            continue;
        anchor = reading;
        if (to_primary(clocks, reading.id, &anchor.time))
            anchor.id = clocks->primary;
    }
    return anchor;
}

static bool tie(struct perfetto_clocks *clocks, uint32_t sequence, struct reading reading,
                struct reading anchor, struct ptop_error *err) {
    uint32_t *row = ptop_map_slot(&clocks->index, key_of(sequence, reading.id), err);
    TRY(row && (*row || PTOP_PUSH(&clocks->rows, err, (struct perfetto_clock){0})));
    *row = *row ? *row : clocks->rows.len;
    struct perfetto_clock *clock = &clocks->rows.at[*row - 1];
    clock->unit = reading.unit;
    clock->last = reading.time;
    clock->is_incremental = reading.is_incremental;
    if (!is_private(reading.id) && anchor.id != clocks->primary)
        return true;
    /* A clock that was set back starts anew. */
    if (clock->base != anchor.id ||
        (clock->ties.len && reading.time < clock->ties.at[clock->ties.len - 1].reading))
        clock->ties.len = 0;
    clock->base = anchor.id;
    const int64_t offset = anchor.id ? ptop_time_subtract(anchor.time, reading.time) : 0;
    return PTOP_PUSH(&clock->ties, err, (struct perfetto_tie){reading.time, offset});
}

bool perfetto_clocks_add_snapshot(struct perfetto_clocks *clocks, uint32_t sequence,
                                  struct ptop_text snapshot, struct ptop_error *err) {
    if (!clocks->primary) {
        const uint32_t named = (uint32_t)perfetto_find(snapshot, SNAPSHOT_PRIMARY).value;
        clocks->primary = named && !is_private(named) ? named : BOOT_TIME;
    }
    const struct reading anchor = find_anchor(clocks, snapshot);
    for (struct reading reading; next_reading(&snapshot, &reading);)
        TRY(tie(clocks, sequence, reading, anchor, err));
    return true;
}

enum perfetto_timing perfetto_clocks_convert(struct perfetto_clocks *clocks, uint32_t sequence,
                                             uint32_t id, int64_t *time) {
    id = id ? id : BOOT_TIME;
    struct perfetto_clock *clock = find(clocks, sequence, id);
    if (clock) {
        *time = ptop_time_add(perfetto_scale(*time, clock->unit),
                              clock->is_incremental ? clock->last : 0);
        clock->last = *time;
    }
    if (is_private(id)) {
        if (!clock)
            return PERFETTO_UNTIMED;
        *time = on_base(clock, *time);
        id = clock->base;
    }
    return to_primary(clocks, id, time) ? PERFETTO_TIED : PERFETTO_UNTIED;
}

void perfetto_clocks_free(struct perfetto_clocks *clocks) {
    for (uint32_t i = 0; i < clocks->rows.len; i++)
        free(clocks->rows.at[i].ties.at);
    free(clocks->rows.at);
    ptop_map_free(&clocks->index);
}
