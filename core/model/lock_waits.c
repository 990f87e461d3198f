#include "core/model/lock_waits.h"

#include "core/model/lock_model.h"
#include "core/model/measures.h"

static bool is_still_waiting(const struct ptop_profile *profile, const struct ptop_marker *marker) {
    return ptop_text_is(ptop_string_text(profile, marker->name), PTOP_STILL_WAITING_MARKER);
}

const struct ptop_marker *ptop_still_waiting(const struct ptop_profile *profile,
                                             const struct ptop_thread *thread,
                                             struct ptop_range span, uint32_t *cursor) {
    for (; *cursor < thread->markers.len; ++*cursor) {
        const struct ptop_marker *marker = &thread->markers.at[*cursor];
        if (marker->time.end >= span.end && is_still_waiting(profile, marker))
            return marker->time.start < span.end || marker->time.start == span.start ? marker
                                                                                     : NULL;
    }
    return NULL;
}

static bool add_pool(const struct ptop_marker *marker, const struct ptop_fields *fields,
                     struct ptop_map *out, struct ptop_error *err) {
    for (uint32_t i = 0; i < fields->list.len; i++) {
        const struct ptop_field *field = &fields->list.at[i];
        if (!ptop_text_is(field->key, PTOP_POOLED_COUNT_FIELD) ||
            !(field->number >= 1 && field->number <= UINT32_MAX))
            continue;
        uint32_t *count = ptop_map_slot(out, (uint64_t)marker->time.start, err);
        TRY(count);
        *count = (uint32_t)field->number;
    }
    return true;
}

bool ptop_index_pooled_waits(const struct ptop_profile *profile, const struct ptop_thread *thread,
                             struct ptop_map *out, struct ptop_error *err) {
    struct ptop_fields fields = {0};
    bool ok = true;
    ptop_map_free(out);
    for (uint32_t row = 0; ok && row < thread->markers.len; row++) {
        const struct ptop_marker *marker = &thread->markers.at[row];
        if (ptop_text_is(ptop_string_text(profile, marker->name), PTOP_POOLED_WAITS_MARKER))
            ok = ptop_marker_read_fields(profile, thread, marker, &fields, err) &&
                 add_pool(marker, &fields, out, err);
    }
    ptop_fields_free(&fields);
    return ok;
}

static struct ptop_span span_at(const struct ptop_series *series, uint32_t row) {
    return (struct ptop_span){.start = series->time[row],
                              .duration = series->duration[row],
                              .stack = series->stack[row],
                              .has_parent = series->has_parent[row]};
}

/* Moves *row past the pieces of the wait that starts there. */
static struct ptop_span join_pieces(const struct ptop_profile *profile, struct ptop_thread *thread,
                                    const struct ptop_series *series, uint32_t *row,
                                    uint32_t *cursor) {
    struct ptop_span wait = span_at(series, *row);
    struct ptop_range time = ptop_span_range(series, *row);
    for (++*row;
         *row < series->len && series->time[*row] == time.end &&
         series->stack[*row].i == wait.stack.i && ptop_still_waiting(profile, thread, time, cursor);
         ++*row) {
        /* An empty last piece ends the wait, so the marker must stop short of the span's end. */
        struct ptop_range *covered = &thread->markers.at[*cursor].time;
        if (series->duration[*row] == 0 && covered->start < time.end)
            covered->end = time.end - 1;
        time.end = ptop_span_range(series, *row).end;
        wait.duration = ptop_range_length(time);
    }
    return wait;
}

/* The series is refilled in place: no row is written before it has been read. */
static bool join_spans(const struct ptop_profile *profile, struct ptop_thread *thread,
                       struct ptop_series *series, struct ptop_error *err) {
    const struct ptop_series pieces = *series;
    series->len = series->blocks.len = 0;
    for (uint32_t row = 0, cursor = 0; row < pieces.len;) {
        const struct ptop_span wait = join_pieces(profile, thread, &pieces, &row, &cursor);
        TRY(ptop_series_add_span(series, &wait, err));
    }
    return true;
}

static bool repeats(const struct ptop_profile *profile, const struct ptop_marker *earlier,
                    const struct ptop_marker *later) {
    const char *payloads = profile->payloads.at;
    return earlier->time.end == later->time.start && earlier->name.i == later->name.i &&
           is_still_waiting(profile, later) &&
           strcmp(payloads + earlier->payload.i, payloads + later->payload.i) == 0;
}

static void join_markers(const struct ptop_profile *profile, struct ptop_thread *thread) {
    struct ptop_marker *markers = thread->markers.at;
    uint32_t kept = 0;
    for (uint32_t row = 0; row < thread->markers.len; row++) {
        if (kept && repeats(profile, &markers[kept - 1], &markers[row]))
            markers[kept - 1].time.end = markers[row].time.end;
        else
            markers[kept++] = markers[row];
    }
    thread->markers.len = kept;
}

bool ptop_join_lock_waits(struct ptop_profile *profile, struct ptop_error *err) {
    const ptop_measure_id waits = ptop_find_measure(profile, PTOP_LOCK_WAIT_MEASURE);
    for (uint32_t t = 0; t < profile->threads.len; t++) {
        struct ptop_thread *thread = &profile->threads.at[t];
        for (uint32_t s = 0; thread->markers.len && s < thread->series.len; s++) {
            struct ptop_series *series = &thread->series.at[s];
            if (series->measure.i != waits.i || !series->duration || series->frame)
                continue;
            TRY(join_spans(profile, thread, series, err));
            join_markers(profile, thread);
        }
    }
    return true;
}
