#include "record/collector/dispatch.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "record/collector/system.h"

#define HEAVIEST_SAMPLE (UINT64_C(3600) * PTOP_NS_PER_S)

static bool list_for_heaps(void *thread_table, const struct ptop_ring_origin *origin,
                           ptop_thread_id *out, struct ptop_error *err) {
    return ptop_thread_table_list(thread_table, origin, out, err);
}

bool ptop_dispatch_open(struct ptop_dispatch *out, struct ptop_profile *profile,
                        const struct ptop_record_options *options, struct ptop_outcome *outcome,
                        struct ptop_error *err) {
    *out = (struct ptop_dispatch){
        .profile = profile,
        .outcome = outcome,
        .thread_table.profile = profile,
        .bounds = {outcome, options->event_limit, options->frame_limit, .closing_time = INT64_MAX},
        .zones = ptop_zones_of(profile, &out->bounds)};
    const struct ptop_measure cpu = {.unit = PTOP_UNIT_NANOSECONDS,
                                     .kind = PTOP_SAMPLES,
                                     .interval = PTOP_NS_PER_S / options->frequency};
    TRY(ptop_intern_measure(profile, "cpu", cpu, &out->cpu, err));
    TRY(ptop_unwinder_new(profile, options->symbol_directories, options->symbol_directory_count,
                          &out->unwinder, err));
    out->heaps = (struct ptop_heaps){profile, out->unwinder, &out->bounds,
                                     .threads = {list_for_heaps, &out->thread_table}};
    TRY(ptop_heaps_open(&out->heaps, options, err));
    out->wall = (struct ptop_wall){profile, out->unwinder, .bounds = &out->bounds};
    TRY(!options->wants_wall ||
        ptop_wall_declare(&out->wall, ptop_blocked_sampler_interval(options), err));
    return ptop_lock_recorder_open(&out->locks, profile, out->unwinder, &out->bounds,
                                   options->wants_locks, err);
}

void ptop_dispatch_free(struct ptop_dispatch *dispatch) {
    ptop_heaps_free(&dispatch->heaps);
    ptop_unwinder_free(dispatch->unwinder);
    for (uint32_t slot = 0; slot < PTOP_SLOT_COUNT; slot++)
        ptop_zone_stream_free(dispatch->streams[slot]);
    ptop_zones_free(&dispatch->zones);
    free(dispatch->wall.threads.at);
    ptop_lock_recorder_free(&dispatch->locks);
    ptop_thread_table_free(&dispatch->thread_table);
}

static const struct ptop_entry *next_entry(const struct ptop_batch *batch, size_t *offset) {
    if (*offset == batch->entries.len)
        return NULL;
    const struct ptop_entry *entry = (const void *)(batch->entries.at + *offset);
    *offset += sizeof *entry + entry->bytes;
    return entry;
}

/* NULL at the end, and also before it where the bytes are no record. */
static const struct ptop_record *next_record(const struct ptop_entry *entry, uint32_t *offset) {
    if (*offset == entry->bytes)
        return NULL;
    const struct ptop_record *record = (const void *)((const char *)(entry + 1) + *offset);
    if (record->size == 0 || record->size % sizeof *record || record->size > entry->bytes - *offset)
        return NULL;
    *offset += record->size;
    return record;
}

static bool preview_batch(struct ptop_dispatch *dispatch, const struct ptop_batch *batch,
                          struct ptop_error *err) {
    const struct ptop_entry *entry;
    for (size_t offset = 0; (entry = next_entry(batch, &offset));) {
        const struct ptop_image image = ptop_image_of(&entry->origin);
        const struct ptop_record *record;
        for (uint32_t at = 0;
             entry->kind == PTOP_ENTRY_RECORDS && (record = next_record(entry, &at));) {
            if (record->kind == PTOP_RECORD_MODULES)
                TRY(ptop_unwinder_add_modules(dispatch->unwinder, image, record, err));
            else if (record->kind == PTOP_RECORD_FORK)
                TRY(ptop_unwinder_add_fork(dispatch->unwinder, image, record, err));
        }
    }
    return true;
}

bool ptop_dispatch_preview(struct ptop_dispatch *dispatch, const struct ptop_batch *first,
                           struct ptop_error *err) {
    for (const struct ptop_batch *batch = first; batch; batch = batch->next)
        TRY(preview_batch(dispatch, batch, err));
    return true;
}

static bool tally(struct ptop_dispatch *dispatch, struct ptop_unwound unwound, double weight,
                  struct ptop_error *err) {
    struct ptop_outcome *outcome = dispatch->outcome;
    const ptop_function_id leaf = ptop_stack_function(dispatch->profile, unwound.stack);
    while (outcome->self_time.len <= leaf.i)
        TRY(PTOP_PUSH(&outcome->self_time, err, 0));
    outcome->self_time.at[leaf.i] += weight;
    outcome->cpu_time += weight;
    outcome->incomplete_stacks += !unwound.is_complete;
    outcome->samples++;
    return true;
}

static bool add_sample(struct ptop_dispatch *dispatch, const struct ptop_ring_origin *origin,
                       const struct ptop_record *record, struct ptop_error *err) {
    const struct ptop_sample_record *taken = (const void *)record;
    if (record->size >= sizeof *taken && !ptop_bounds_admit(&dispatch->bounds, taken->time))
        return true;
    struct ptop_unwound unwound;
    TRY(ptop_unwind_sample(dispatch->unwinder, ptop_image_of(origin), record, &unwound, err));
    if (unwound.stack.i == 0 || taken->time < 0 || taken->weight > HEAVIEST_SAMPLE) {
        dispatch->damaged++;
        return true;
    }
    const struct ptop_sample sample = {
        .time = taken->time, .stack = unwound.stack, .weight = (double)taken->weight};
    ptop_thread_id thread;
    struct ptop_series *series;
    TRY(ptop_thread_table_list(&dispatch->thread_table, origin, &thread, err));
    TRY(ptop_intern_series(dispatch->profile, thread, dispatch->cpu, &series, err));
    TRY(ptop_series_add_sample(series, &sample, err));
    dispatch->thread_table.threads.at[thread.i].last_sample = sample.time;
    TRY(ptop_wall_note_cpu(&dispatch->wall, thread, &sample, err));
    return tally(dispatch, unwound, sample.weight, err);
}

static bool enter_swap(struct ptop_dispatch *dispatch, const struct ptop_ring_origin *origin,
                       const struct ptop_record *record, struct ptop_error *err) {
    if (!ptop_swap_is_sound(record)) {
        dispatch->damaged++;
        return true;
    }
    ptop_thread_id thread;
    return ptop_thread_table_list(&dispatch->thread_table, origin, &thread, err) &&
           ptop_frame_log_swap(&dispatch->zones.frames, origin->image, thread, record, err);
}

static bool enter_records(struct ptop_dispatch *dispatch, const struct ptop_entry *entry,
                          struct ptop_error *err) {
    uint32_t offset = 0;
    for (const struct ptop_record *record; (record = next_record(entry, &offset));) {
        switch (record->kind) {
        case PTOP_RECORD_SAMPLE:
            TRY(add_sample(dispatch, &entry->origin, record, err));
            break;
        case PTOP_RECORD_MODULES:
            TRY(ptop_thread_table_list(&dispatch->thread_table, &entry->origin,
                                       &(ptop_thread_id){0}, err));
            break;
        case PTOP_RECORD_LOCKS: {
            ptop_thread_id thread;
            TRY(ptop_thread_table_list(&dispatch->thread_table, &entry->origin, &thread, err) &&
                ptop_lock_recorder_enter(&dispatch->locks, &entry->origin, thread, record, err));
            break;
        }
        case PTOP_RECORD_GL:
            TRY(enter_swap(dispatch, &entry->origin, record, err));
            break;
        case PTOP_RECORD_PADDING:
        case PTOP_RECORD_FORK:
            break;
        default:
            dispatch->damaged++;
        }
    }
    dispatch->damaged += offset != entry->bytes;
    return true;
}

static bool enter_observation(struct ptop_dispatch *dispatch, const struct ptop_entry *entry,
                              struct ptop_error *err) {
    ptop_thread_id thread;
    return ptop_thread_table_list(&dispatch->thread_table, &entry->origin, &thread, err) &&
           ptop_wall_enter(&dispatch->wall, thread, ptop_image_of(&entry->origin),
                           (const void *)(entry + 1), err);
}

static bool enter_events(struct ptop_dispatch *dispatch, const struct ptop_entry *entry,
                         struct ptop_error *err) {
    struct ptop_zone_stream **stream = &dispatch->streams[entry->origin.slot];
    if (!*stream) {
        ptop_thread_id thread;
        TRY(ptop_thread_table_list(&dispatch->thread_table, &entry->origin, &thread, err) &&
            PTOP_NEW(*stream, 1, err));
        (*stream)->thread = thread;
        (*stream)->process = ptop_process_key(&entry->origin);
    }
    return ptop_zones_enter(&dispatch->zones, *stream, (const uint64_t *)(entry + 1),
                            entry->bytes / sizeof(uint64_t), err);
}

static bool end_events(struct ptop_dispatch *dispatch, uint32_t slot, int64_t now,
                       struct ptop_error *err) {
    struct ptop_zone_stream *stream = dispatch->streams[slot];
    if (!stream)
        return true;
    const int64_t last_seen =
        PTOP_MIN(dispatch->thread_table.threads.at[stream->thread.i].last_sample, ptop_now());
    TRY(ptop_zones_end_stream(&dispatch->zones, stream, PTOP_MAX(now, last_seen), err));
    dispatch->damaged += stream->decoder.damaged;
    ptop_zone_stream_free(stream);
    dispatch->streams[slot] = NULL;
    return true;
}

bool ptop_dispatch_close(struct ptop_dispatch *dispatch, int64_t now, struct ptop_error *err) {
    TRY(ptop_heaps_close(&dispatch->heaps, err));
    for (uint32_t slot = 0; slot < PTOP_SLOT_COUNT; slot++)
        TRY(end_events(dispatch, slot, now, err));
    dispatch->outcome->lacks_frames =
        dispatch->bounds.frame_limit && !ptop_bounds_have_all_frames(&dispatch->bounds);
    return true;
}

bool ptop_dispatch_batch(struct ptop_dispatch *dispatch, const struct ptop_batch *batch,
                         struct ptop_error *err) {
    const struct ptop_entry *entry;
    for (size_t offset = 0; (entry = next_entry(batch, &offset));) {
        TRY(ptop_heaps_enter(&dispatch->heaps, entry, err));
        switch (entry->kind) {
        case PTOP_ENTRY_LANE:
        case PTOP_ENTRY_SWEEP:
            break;
        case PTOP_ENTRY_THREAD:
            /* The sampler's slot has the name as it is now; libptop's, only as it was at first. */
            TRY(entry->origin.has_events ||
                ptop_thread_table_name(&dispatch->thread_table, &entry->origin, err));
            break;
        case PTOP_ENTRY_RECORDS:
            TRY(enter_records(dispatch, entry, err));
            break;
        case PTOP_ENTRY_EVENTS:
            TRY(enter_events(dispatch, entry, err));
            break;
        case PTOP_ENTRY_EVENTS_END:
            TRY(end_events(dispatch, entry->origin.slot, 0, err));
            break;
        case PTOP_ENTRY_OBSERVATION:
            TRY(enter_observation(dispatch, entry, err));
            break;
        case PTOP_ENTRY_IMAGE_END:
            TRY(ptop_lock_recorder_end_image(&dispatch->locks, entry->origin.image, batch->time,
                                             err));
            ptop_unwinder_end_image(dispatch->unwinder, entry->origin.image);
            ptop_frame_log_end_image(&dispatch->zones.frames, entry->origin.image);
            break;
        }
    }
    return true;
}
