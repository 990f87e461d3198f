#include "record/target/library/phase_log.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

#include "core/model/builder.h"

bool phase_logger_open(struct phase_logger *logger, uint64_t frame_limit, uint64_t event_limit,
                       struct ptop_error *err) {
    /* Room for a usual capture is made now, so that no frame pays for it. */
    enum { RECORDS_UP_FRONT = 1 << 16, OPEN_ZONES_UP_FRONT = 64 };
    static _Atomic uint64_t captures;
    char id[32];
    snprintf(id, sizeof id, "capture-%04" PRIu64, atomic_fetch_add(&captures, 1) + 1);
    TRY(ptop_profile_new(&logger->profile, err));
    struct ptop_profile *profile = logger->profile;
    struct ptop_phase_log *log = &profile->phase_log;
    log->present = true;
    log->frame_limit = frame_limit;
    log->event_limit = event_limit;
    return ptop_intern_string(profile, ptop_text_of(id), &log->capture_id, err) &&
           catalog_freeze(profile, &logger->names, err) &&
           PTOP_RESERVE(&log->records, (size_t)PTOP_MIN(event_limit, RECORDS_UP_FRONT), err) &&
           PTOP_RESERVE(&profile->frames, (size_t)PTOP_MIN(frame_limit, RECORDS_UP_FRONT), err) &&
           PTOP_RESERVE(&logger->decoder.open, OPEN_ZONES_UP_FRONT, err);
}

void phase_logger_free(struct phase_logger *logger) {
    ptop_profile_free(logger->profile);
    ptop_map_free(&logger->names);
    ptop_map_free(&logger->phase_rows);
    ptop_decoder_free(&logger->decoder);
}

static ptop_string_id name_of(const struct phase_logger *logger, enum ptop_phase_origin source,
                              ptop_id id) {
    return (ptop_string_id){ptop_map_get(&logger->names, ptop_pair(source, id))};
}

static bool find_phase(struct phase_logger *logger, struct ptop_phase phase, ptop_phase_id *out,
                       struct ptop_error *err) {
    struct ptop_phase_log *log = &logger->profile->phase_log;
    /* The catalog's strings come first, and there are at most PTOP_MOST_NAMES of them. */
    const uint64_t key =
        ptop_pair(phase.name.i << 2 | phase.source, phase.parent_name.i << 2 | phase.parent_source);
    uint32_t *row_plus_one = ptop_map_slot(&logger->phase_rows, key, err);
    TRY(row_plus_one && (*row_plus_one || PTOP_PUSH(&log->phases, err, phase)));
    *row_plus_one = *row_plus_one ? *row_plus_one : log->phases.len;
    out->i = *row_plus_one - 1;
    return true;
}

static bool keep(struct phase_logger *logger, struct ptop_phase phase,
                 struct ptop_phase_record record, struct ptop_text reason) {
    struct ptop_profile *profile = logger->profile;
    struct ptop_phase_log *log = &profile->phase_log;
    struct ptop_frames *frames = &profile->frames;
    struct ptop_error err;
    TRY(profile->completeness.dropped == 0 && log->records.len < log->event_limit);
    TRY(!reason.len || ptop_intern_string(profile, reason, &record.skip_reason, &err));
    TRY(PTOP_RESERVE(&log->records, (size_t)log->records.len + 1, &err) &&
        PTOP_RESERVE(frames, (size_t)frames->len + 1, &err) &&
        find_phase(logger, phase, &record.phase, &err));
    if (frames->len == 0 || frames->at[frames->len - 1].id != logger->frame_id)
        frames->at[frames->len++] =
            (struct ptop_frame){.id = logger->frame_id, .first_record = log->records.len};
    frames->at[frames->len - 1].record_count++;
    log->records.at[log->records.len++] = record;
    return true;
}

static void count_dropped(struct phase_logger *logger) {
    struct ptop_completeness *told = &logger->profile->completeness;
    if (told->dropped++ == 0)
        told->first_affected_frame = logger->frame_id;
    told->last_affected_frame = logger->frame_id;
}

static void log_phase(struct phase_logger *logger, const struct ptop_event *end) {
    const struct ptop_open_zone *zone = end->zone;
    if (logger->decoder.ends_owed) {
        logger->cut_phase = zone->name;
        return;
    }
    struct ptop_phase phase = {.source = zone->source,
                               .name = name_of(logger, zone->source, zone->name)};
    for (uint32_t depth = logger->decoder.open.len; depth > 0 && !phase.parent_source; depth--) {
        const struct ptop_open_zone *parent = &logger->decoder.open.at[depth - 1];
        phase.parent_source = parent->source;
        phase.parent_name = name_of(logger, parent->source, parent->name);
    }
    const int64_t start_us = zone->start / PTOP_NS_PER_US;
    const struct ptop_phase_record record = {.start_us = start_us,
                                             .duration_us = end->time / PTOP_NS_PER_US - start_us};
    if (!keep(logger, phase, record, ptop_text_of("")))
        count_dropped(logger);
}

void phase_logger_hear(struct phase_logger *logger, const uint64_t *words, size_t count) {
    struct ptop_event event;
    struct ptop_error err;
    ptop_decoder_feed(&logger->decoder, words, count);
    for (enum ptop_decoded decoded;
         (decoded = ptop_decoder_next(&logger->decoder, &event, &err)) != PTOP_DECODED_ALL;) {
        if (decoded == PTOP_DECODED_FAILURE) {
            count_dropped(logger);
        } else if (event.type == PTOP_EVENT_END && event.zone->source) {
            log_phase(logger, &event);
        } else if (event.type == PTOP_EVENT_SKIP) {
            const struct ptop_phase phase = {.source = event.source,
                                             .name = name_of(logger, event.source, event.name)};
            if (!keep(logger, phase, (struct ptop_phase_record){0}, event.text))
                count_dropped(logger);
        }
    }
}
