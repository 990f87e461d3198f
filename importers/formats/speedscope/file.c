#include "importers/formats/speedscope/file.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/formats/aggregates.h"

struct resolver {
    const struct speedscope_file *file;
    struct ptop_profile *profile;
    struct ptop_error *err;
    ptop_stack_id *stacks; /* of each call */
    uint32_t *open_rows;   /* room for the deepest stack */
    bool has_timed_samples;
    uint64_t left_open;
};

static double scaled(const struct speedscope_track *track, double value) {
    return track->unit == PTOP_UNIT_NANOSECONDS ? rint(value * track->scale) : value;
}

static int64_t time_of(double nanoseconds) {
    return (int64_t)fmax(-0x1p62, fmin(nanoseconds, 0x1p62));
}

/* Frames that are still open close at the end of the profile. */
static bool close_frames(struct resolver *resolver, struct speedscope_track *track) {
    const double end = fmax(track->end, track->values.at[track->values.len - 1]);
    for (uint32_t call = track->calls.at[track->calls.len - 1]; call; resolver->left_open++) {
        call = resolver->file->calls.at[call].parent;
        TRY(PTOP_PUSH(&track->calls, resolver->err, call) &&
            PTOP_PUSH(&track->values, resolver->err, end));
    }
    return true;
}

static bool add_spans(const struct resolver *resolver, const struct speedscope_track *track,
                      struct ptop_series *series) {
    for (uint32_t row = 0, depth = 0, open = 0; row < track->calls.len; row++) {
        /* Parents come first, so a higher call is a child. */
        if (track->calls.at[row] > open) {
            resolver->open_rows[depth++] = row;
        } else {
            const double start = track->values.at[resolver->open_rows[--depth]];
            const struct ptop_range time = {time_of(scaled(track, start)),
                                            time_of(scaled(track, track->values.at[row]))};
            const struct ptop_span span = {.start = time.start,
                                           .duration = ptop_range_length(time),
                                           .stack = resolver->stacks[open],
                                           .has_parent = depth > 0};
            TRY(ptop_series_add_span(series, &span, resolver->err));
        }
        open = track->calls.at[row];
    }
    return true;
}

/* A sample stands at the end of the time that it weighs. Other weights say nothing of time. */
static bool add_samples(const struct resolver *resolver, const struct speedscope_track *track,
                        struct ptop_series *series) {
    const bool is_timed = track->unit == PTOP_UNIT_NANOSECONDS;
    int64_t *interval = &resolver->profile->measures.at[series->measure.i].interval;
    const double *values = track->values.at;
    double clock = is_timed ? scaled(track, track->is_evented ? values[0] : track->start) : 0;
    TRY(ptop_series_reserve_samples(series, track->calls.len, resolver->err));
    for (uint32_t row = 0; row + track->is_evented < track->calls.len; row++) {
        const double value = scaled(track, values[row]);
        const double weight = track->is_evented ? scaled(track, values[row + 1]) - value : value;
        clock += is_timed ? fmax(weight, 0) : 0;
        if (track->is_evented && (weight == 0 || !track->calls.at[row]))
            continue;
        if (is_timed && weight > 0 && (!*interval || time_of(weight) < *interval))
            *interval = time_of(weight);
        const struct ptop_sample sample = {time_of(clock), resolver->stacks[track->calls.at[row]],
                                           weight, 0};
        TRY(ptop_series_add_sample(series, &sample, resolver->err));
    }
    return true;
}

static bool add_thread(struct ptop_profile *profile, ptop_string_id name, ptop_thread_id *id,
                       struct ptop_error *err) {
    TRY(ptop_add_thread(profile, id, err));
    struct ptop_thread *thread = &profile->threads.at[id->i];
    char number[16];
    snprintf(number, sizeof number, "%" PRIu32, id->i);
    thread->name = name;
    return ptop_intern_string(profile, ptop_text_of("0"), &thread->pid, err) &&
           ptop_intern_string(profile, ptop_text_of(number), &thread->tid, err);
}

/* Profiles of one unit share a measure, so events become samples where the file has both. */
static bool add_track(struct resolver *resolver, struct speedscope_track *track) {
    struct ptop_profile *profile = resolver->profile;
    const bool is_timed = track->unit == PTOP_UNIT_NANOSECONDS;
    const bool as_spans = is_timed && !resolver->has_timed_samples;
    const struct ptop_measure measure = {.unit = track->unit,
                                         .kind = as_spans ? PTOP_SPANS : PTOP_SAMPLES};
    const char *name = as_spans                         ? "zones"
                       : is_timed                       ? "time"
                       : track->unit == PTOP_UNIT_BYTES ? "bytes"
                                                        : "cpu";
    ptop_thread_id thread;
    ptop_measure_id id;
    struct ptop_series *series;
    TRY(add_thread(profile, track->name, &thread, resolver->err));
    if (!track->calls.len)
        return true;
    TRY((!track->is_evented || close_frames(resolver, track)) &&
        ptop_intern_measure(profile, name, measure, &id, resolver->err) &&
        ptop_intern_series(profile, thread, id, &series, resolver->err));
    profile->default_measure.i = 0;
    return as_spans ? add_spans(resolver, track, series) : add_samples(resolver, track, series);
}

static bool add_all(struct resolver *resolver, struct speedscope_file *file) {
    for (uint32_t i = 1; i < file->calls.len; i++) {
        const struct speedscope_call call = file->calls.at[i];
        TRY(ptop_intern_stack(resolver->profile, resolver->stacks[call.parent],
                              file->frames.at[call.frame], &resolver->stacks[i], resolver->err));
    }
    for (uint32_t i = 0; i < file->tracks.len; i++) {
        const struct speedscope_track *track = &file->tracks.at[i];
        resolver->has_timed_samples |=
            !track->is_evented && track->calls.len && track->unit == PTOP_UNIT_NANOSECONDS;
    }
    for (uint32_t i = 0; i < file->tracks.len; i++) {
        TRY(add_track(resolver, &file->tracks.at[i]));
        speedscope_track_free(&file->tracks.at[i]);
    }
    TRY(ptop_aggregates_estimate(resolver->profile, resolver->err));
    return !resolver->left_open ||
           ptop_add_warning(resolver->profile, resolver->err,
                            "frames that were never closed, and end with their profile: %" PRIu64,
                            resolver->left_open);
}

bool speedscope_resolve(struct speedscope_file *file, struct ptop_profile *profile,
                        struct ptop_error *err) {
    struct resolver resolver = {.file = file, .profile = profile, .err = err};
    ptop_map_free(&file->call_index);
    const bool ok = PTOP_NEW(resolver.stacks, file->calls.len, err) &&
                    PTOP_NEW(resolver.open_rows, file->calls.len, err) && add_all(&resolver, file);
    free(resolver.stacks);
    free(resolver.open_rows);
    return ok;
}

void speedscope_track_free(struct speedscope_track *track) {
    free(track->calls.at);
    free(track->values.at);
    *track = (struct speedscope_track){0};
}
