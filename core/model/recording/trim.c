#include "core/model/recording/trim.h"

#include <stdlib.h>

#include "core/model/builder.h"

/* Queries copy and rank the frames, and keep some figures for each function. A stack is its row and
 * its depth in the timeline. */
enum { FRAME_COPIES = 2, STACK_BYTES = 14, NAME_BYTES = 96, THREAD_BYTES = 1024 };
enum { MOST_COLUMNS = 8, READING_BYTES = sizeof(int64_t) + sizeof(double) };

struct columns {
    struct ptop_column at[MOST_COLUMNS];
};

static struct columns columns_of(struct ptop_series *series) {
    return (struct columns){{
        PTOP_OPTIONAL_COLUMN(series->time),
        PTOP_OPTIONAL_COLUMN(series->stack),
        PTOP_OPTIONAL_COLUMN(series->weight),
        PTOP_OPTIONAL_COLUMN(series->cpu),
        PTOP_OPTIONAL_COLUMN(series->variance),
        PTOP_OPTIONAL_COLUMN(series->duration),
        PTOP_OPTIONAL_COLUMN(series->has_parent),
        PTOP_OPTIONAL_COLUMN(series->frame),
    }};
}

static char *items_of(struct ptop_column column) {
    char *items;
    memcpy(&items, column.pointer, sizeof items);
    return items;
}

/* Gives back the memory beyond `rows`, of which there is at least one. */
static void shrink(struct ptop_column column, uint32_t rows) {
    char *items = realloc(items_of(column), rows * column.item_size);
    if (items)
        memcpy(column.pointer, &items, sizeof items);
}

static uint32_t rows_in_block(const struct ptop_series *series, uint32_t block) {
    return PTOP_MIN(series->len - block * PTOP_BLOCK_ROWS, PTOP_BLOCK_ROWS);
}

static uint64_t row_bytes(struct ptop_series series) {
    const struct columns columns = columns_of(&series);
    uint64_t bytes = 0;
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        bytes += columns.at[i].pointer ? columns.at[i].item_size : 0;
    return bytes;
}

/* Spans and phase records may refer to frames by their rows. */
static bool must_keep_frames(const struct ptop_profile *profile) {
    for (uint32_t t = 0; t < profile->threads.len; t++)
        for (uint32_t s = 0; s < profile->threads.at[t].series.len; s++)
            if (profile->threads.at[t].series.at[s].frame)
                return true;
    return ptop_has_phases(profile);
}

struct ptop_footprint ptop_footprint_of(const struct ptop_profile *profile) {
    struct ptop_footprint size = {
        .events = ptop_marker_count(profile) * sizeof(struct ptop_marker) + profile->payloads.len,
        .lasting = (uint64_t)profile->stacks.len *
                       (STACK_BYTES + (profile->stacks.labels ? sizeof(ptop_labels_id) : 0)) +
                   (uint64_t)profile->threads.len * THREAD_BYTES +
                   ((uint64_t)profile->strings.texts.len + profile->functions.len +
                    profile->locations.len + profile->labels.len - 1) *
                       NAME_BYTES +
                   profile->phase_log.records.len * sizeof *profile->phase_log.records.at};
    for (uint32_t i = 0; i < profile->strings.texts.len; i++)
        size.lasting += profile->strings.texts.at[i].len;
    for (uint32_t t = 0; t < profile->threads.len; t++)
        for (uint32_t s = 0; s < profile->threads.at[t].series.len; s++)
            size.events += row_bytes(profile->threads.at[t].series.at[s]) *
                           profile->threads.at[t].series.at[s].len;
    for (uint32_t i = 0; i < profile->counters.len; i++)
        size.events += (uint64_t)profile->counters.at[i].len * READING_BYTES;
    *(must_keep_frames(profile) ? &size.lasting : &size.events) +=
        profile->frames.len * sizeof(struct ptop_frame) * FRAME_COPIES;
    return size;
}

bool ptop_count_stacks_in_use(const struct ptop_profile *profile, uint32_t *out,
                              struct ptop_error *err) {
    uint8_t *is_counted; /* a bit for each stack */
    TRY(PTOP_NEW(is_counted, profile->stacks.len / 8 + 1, err));
    is_counted[0] = 1; /* the empty stack, at which each walk ends */
    *out = 0;
    for (uint32_t t = 0; t < profile->threads.len; t++) {
        for (uint32_t s = 0; s < profile->threads.at[t].series.len; s++) {
            const struct ptop_series *series = &profile->threads.at[t].series.at[s];
            for (uint32_t row = 0; row < series->len; row++) {
                for (uint32_t n = series->stack[row].i; !(is_counted[n / 8] >> n % 8 & 1);
                     n = profile->stacks.parent[n].i) {
                    is_counted[n / 8] |= (uint8_t)(1U << n % 8);
                    ++*out;
                }
            }
        }
    }
    free(is_counted);
    return true;
}

/* Bytes by the time at which they could be dropped, in equal steps. */
enum { STEPS = 1024 };

struct ages {
    struct ptop_range time;
    int64_t step; /* 0 while `time` is being found */
    uint64_t bytes[STEPS];
};

static void note(struct ages *ages, int64_t time, uint64_t bytes) {
    if (!ages->step)
        ages->time = ptop_range_cover(ages->time, (struct ptop_range){time, time});
    else if (time >= ages->time.start && time <= ages->time.end)
        ages->bytes[ptop_time_subtract(time, ages->time.start) / ages->step] += bytes;
}

static const char *payload_of(const struct ptop_profile *profile, ptop_payload_id id) {
    return profile->payloads.at + id.i;
}

static void note_thread(struct ages *ages, const struct ptop_profile *profile,
                        const struct ptop_thread *thread) {
    for (uint32_t s = 0; s < thread->series.len; s++) {
        const struct ptop_series *series = &thread->series.at[s];
        const uint64_t bytes = row_bytes(*series);
        for (uint32_t block = 0; block < series->blocks.len; block++)
            note(ages, series->blocks.at[block].end, bytes * rows_in_block(series, block));
    }
    for (uint32_t row = 0; row < thread->markers.len; row++) {
        const struct ptop_marker *marker = &thread->markers.at[row];
        note(ages, marker->time.end,
             sizeof *marker + strlen(payload_of(profile, marker->payload)) + 1 +
                 strlen(payload_of(profile, marker->closing_payload)));
    }
}

static void note_all(struct ages *ages, const struct ptop_profile *profile) {
    for (uint32_t t = 0; t < profile->threads.len; t++)
        note_thread(ages, profile, &profile->threads.at[t]);
    for (uint32_t i = 0; i < profile->counters.len; i++)
        for (uint32_t row = 0; row < profile->counters.at[i].len; row++)
            note(ages, profile->counters.at[i].time[row], READING_BYTES);
    const uint32_t frames = must_keep_frames(profile) ? 0 : profile->frames.len;
    for (uint32_t row = 0; row < frames; row++)
        note(ages, profile->frames.at[row].time.start, sizeof(struct ptop_frame) * FRAME_COPIES);
}

/* Looks ever more closely at the step in which the bytes run out, since a burst may fill one. */
static int64_t choose_cutoff(const struct ptop_profile *profile, uint64_t bytes) {
    struct ages ages = {.time = {INT64_MAX, INT64_MIN}};
    note_all(&ages, profile);
    for (;;) {
        ages.step = ptop_range_length(ages.time) / STEPS + 1;
        memset(ages.bytes, 0, sizeof ages.bytes);
        note_all(&ages, profile);
        uint64_t kept = 0;
        int64_t step = STEPS - 1;
        for (; step >= 0 && kept + ages.bytes[step] <= bytes; step--)
            kept += ages.bytes[step];
        if (step < 0)
            return ages.time.start;
        const int64_t start = ptop_time_add(ages.time.start, step * ages.step);
        if (ages.step == 1 || kept >= bytes - bytes / 4)
            return ptop_time_add(start, ages.step);
        bytes -= kept;
        ages.time = (struct ptop_range){start, ptop_time_add(start, ages.step - 1)};
    }
}

/* Whole blocks go, so that the others still know their time. Gives the rows dropped. */
static uint32_t trim_series(struct ptop_series *series, int64_t cutoff) {
    const struct columns columns = columns_of(series);
    const uint32_t before = series->len;
    uint32_t blocks = 0, rows = 0;
    for (uint32_t block = 0; block < series->blocks.len; block++) {
        if (series->blocks.at[block].end < cutoff)
            continue;
        const uint32_t count = rows_in_block(series, block);
        for (size_t i = 0; blocks != block && i < MOST_COLUMNS; i++) {
            const size_t size = columns.at[i].item_size;
            char *items = columns.at[i].pointer ? items_of(columns.at[i]) : NULL;
            if (items)
                memcpy(items + rows * size, items + block * size * PTOP_BLOCK_ROWS, count * size);
        }
        series->blocks.at[blocks++] = series->blocks.at[block];
        rows += count;
    }
    if (rows == before)
        return 0;
    series->blocks.len = blocks;
    series->len = rows;
    series->cap = PTOP_MAX(rows, 1);
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        if (columns.at[i].pointer)
            shrink(columns.at[i], series->cap);
    return before - rows;
}

/* `payloads` has room. */
static void move_payload(const struct ptop_profile *profile, ptop_payload_id *id,
                         struct ptop_buffer *payloads) {
    if (!id->i)
        return;
    const size_t size = strlen(payload_of(profile, *id)) + 1;
    memcpy(payloads->at + payloads->len, payload_of(profile, *id), size);
    id->i = payloads->len;
    payloads->len += size;
}

static uint32_t trim_markers(const struct ptop_profile *profile, struct ptop_thread *thread,
                             int64_t cutoff, struct ptop_buffer *payloads) {
    const uint32_t before = thread->markers.len;
    thread->markers.len = 0;
    for (uint32_t row = 0; row < before; row++) {
        struct ptop_marker marker = thread->markers.at[row];
        if (marker.time.end < cutoff)
            continue;
        move_payload(profile, &marker.payload, payloads);
        move_payload(profile, &marker.closing_payload, payloads);
        thread->markers.at[thread->markers.len++] = marker;
    }
    if (thread->markers.len != before) {
        thread->markers.cap = PTOP_MAX(thread->markers.len, 1);
        shrink((struct ptop_column)PTOP_COLUMN(thread->markers.at), thread->markers.cap);
    }
    return before - thread->markers.len;
}

/* The last value before the cutoff stays, since it still holds after it. */
static uint32_t trim_counter(struct ptop_counter *counter, int64_t cutoff) {
    const uint32_t before = counter->len;
    const uint32_t holding = ptop_counter_last_before(counter, cutoff);
    counter->len = 0;
    for (uint32_t row = 0; row < before; row++) {
        if (counter->time[row] >= cutoff || row == holding) {
            counter->time[counter->len] = counter->time[row];
            counter->value[counter->len++] = counter->value[row];
        }
    }
    if (counter->len != before) {
        counter->cap = PTOP_MAX(counter->len, 1);
        shrink((struct ptop_column)PTOP_COLUMN(counter->time), counter->cap);
        shrink((struct ptop_column)PTOP_COLUMN(counter->value), counter->cap);
    }
    return before - counter->len;
}

static uint32_t trim_frames(struct ptop_frames *frames, int64_t cutoff) {
    const uint32_t before = frames->len;
    frames->len = 0;
    for (uint32_t row = 0; row < before; row++)
        if (frames->at[row].time.start >= cutoff)
            frames->at[frames->len++] = frames->at[row];
    if (frames->len != before) {
        frames->cap = PTOP_MAX(frames->len, 1);
        shrink((struct ptop_column)PTOP_COLUMN(frames->at), frames->cap);
    }
    return before - frames->len;
}

bool ptop_trim_oldest(struct ptop_profile *profile, uint64_t bytes, struct ptop_error *err) {
    ptop_profile_publish(profile); /* for the start of the extent, which stays */
    return ptop_trim_before(profile, choose_cutoff(profile, bytes), err);
}

bool ptop_trim_before(struct ptop_profile *profile, int64_t cutoff, struct ptop_error *err) {
    struct ptop_buffer payloads = {0};
    TRY(ptop_buffer_reserve(&payloads, profile->payloads.len, err));
    payloads.at[payloads.len++] = '\0'; /* the empty payload */
    uint64_t dropped = must_keep_frames(profile) ? 0 : trim_frames(&profile->frames, cutoff);
    for (uint32_t t = 0; t < profile->threads.len; t++) {
        struct ptop_thread *thread = &profile->threads.at[t];
        for (uint32_t s = 0; s < thread->series.len; s++)
            dropped += trim_series(&thread->series.at[s], cutoff);
        dropped += trim_markers(profile, thread, cutoff, &payloads);
    }
    for (uint32_t i = 0; i < profile->counters.len; i++)
        dropped += trim_counter(&profile->counters.at[i], cutoff);
    payloads.at[payloads.len] = '\0';
    ptop_buffer_free(&profile->payloads);
    profile->payloads = payloads;
    ptop_trimmed_add(&profile->trimmed, (struct ptop_trimmed){dropped, cutoff});
    return true;
}

void ptop_trimmed_add(struct ptop_trimmed *sum, struct ptop_trimmed more) {
    if (more.events)
        sum->until = sum->events ? PTOP_MAX(sum->until, more.until) : more.until;
    sum->events += more.events;
}
