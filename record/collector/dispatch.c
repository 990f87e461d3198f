#include "record/collector/dispatch.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "importers/unwind/python_items.h"
#include "record/collector/facts.h"
#include "record/collector/jit_maps.h"
#include "record/collector/samplers/wall/sampler.h"

enum { LATE_NAMING_INTERVAL = 500 * PTOP_NS_PER_MS };

static bool list_for_heaps(void *threads, const struct ptop_task *task, int64_t time,
                           ptop_thread_id *out, struct ptop_error *err) {
    return ptop_thread_table_list(threads, task, time, out, err);
}

static bool admit_wall_sample(void *bounds, int64_t time) {
    return ptop_bounds_admit(bounds, time);
}

bool ptop_dispatch_open(struct ptop_dispatch *out, struct ptop_profile *profile,
                        const struct ptop_record_options *options, struct ptop_outcome *outcome,
                        struct ptop_error *err) {
    *out = (struct ptop_dispatch){
        .profile = profile,
        .outcome = outcome,
        .may_run_jcmd = options->may_run_jcmd && !options->leaves_runtimes_alone,
        .threads.profile = profile,
        .bounds = {outcome, options->event_limit, options->frame_limit, .closing_time = INT64_MAX},
        .zones = ptop_zones_of(profile, &out->bounds)};
    TRY(ptop_unwinder_new(profile, PTOP_OWN_MACHINE, options->symbol_directories,
                          options->symbol_directory_count, &out->unwinder, err));
    out->keeper.profile = profile;
    ptop_unwinder_keep_code(out->unwinder, &out->keeper);
    out->cpu =
        (struct ptop_cpu_measure){profile, out->unwinder, &out->threads, .bounds = &out->bounds};
    TRY(ptop_cpu_declare(&out->cpu, options->frequency, err));
    out->heaps = (struct ptop_heaps){profile, out->unwinder, &out->bounds,
                                     .threads = {list_for_heaps, &out->threads}};
    TRY(ptop_heaps_open(&out->heaps, options, err));
    out->faults = (struct ptop_fault_measures){profile, out->unwinder, .bounds = &out->bounds};
    out->wall = (struct ptop_wall){profile, admit_wall_sample, .context = &out->bounds};
    TRY(!options->wants_wall || ptop_wall_declare(&out->wall, ptop_wall_interval(options), err));
    return ptop_lock_recorder_open(&out->locks, profile, out->unwinder, &out->bounds,
                                   options->wants_locks, err);
}

void ptop_dispatch_free(struct ptop_dispatch *dispatch) {
    ptop_jit_maps_remove_all();
    ptop_map_free(&dispatch->asked_jvms);
    ptop_cpu_free(&dispatch->cpu);
    ptop_heaps_free(&dispatch->heaps);
    ptop_unwinder_free(dispatch->unwinder);
    ptop_code_keeper_free(&dispatch->keeper);
    for (uint32_t i = 0; i < dispatch->streams.len; i++)
        ptop_zone_stream_free(dispatch->streams.at[i]);
    free(dispatch->streams.at);
    ptop_zones_free(&dispatch->zones);
    ptop_wall_free(&dispatch->wall);
    ptop_faults_free(&dispatch->faults);
    ptop_lock_recorder_free(&dispatch->locks);
    ptop_thread_table_free(&dispatch->threads);
    ptop_process_log_free(&dispatch->processes);
}

bool ptop_dispatch_preview(struct ptop_dispatch *dispatch, const struct ptop_batch *first,
                           struct ptop_error *err) {
    for (const struct ptop_batch *batch = first; batch; batch = batch->next)
        for (uint32_t i = 0; i < batch->events.len; i++)
            TRY(ptop_unwinder_track(dispatch->unwinder, &batch->events.at[i], err));
    return true;
}

static bool list_thread(struct ptop_dispatch *dispatch, const struct ptop_task_event *event,
                        ptop_thread_id *out, struct ptop_error *err) {
    return ptop_thread_table_list(&dispatch->threads, &event->task, event->time, out, err);
}

static bool learn_thread_name(struct ptop_dispatch *dispatch, const struct ptop_task_event *event,
                              const struct ptop_stack_sample *sample, struct ptop_error *err) {
    struct ptop_buffer name = {0};
    const bool ok =
        ptop_python_thread_name(sample->python, &name, err) &&
        (name.len == 0 || ptop_thread_table_rename(&dispatch->threads, &event->task, event->time,
                                                   ptop_buffer_text(&name), err));
    ptop_buffer_free(&name);
    return ok;
}

static bool add_observation(struct ptop_dispatch *dispatch, ptop_thread_id thread,
                            const struct ptop_task_event *event, struct ptop_error *err) {
    const struct ptop_observation *observation = &event->observation;
    struct ptop_unwound unwound = {0};
    dispatch->outcome->unseen_threads += observation->activity == PTOP_THREAD_HIDDEN;
    return (observation->activity != PTOP_THREAD_WAITING ||
            ptop_unwind_sample(dispatch->unwinder, ptop_image_of(&event->task), event->time,
                               &observation->sample, &unwound, err)) &&
           ptop_wall_add(&dispatch->wall, thread, event->time, observation, unwound.stack, err);
}

static bool add_cpu_sample(struct ptop_dispatch *dispatch, const struct ptop_task_event *event,
                           struct ptop_error *err) {
    ptop_thread_id thread;
    struct ptop_sample sample;
    TRY(ptop_cpu_add(&dispatch->cpu, event, &thread, &sample, err));
    if (sample.weight == 0)
        return true;
    dispatch->threads.listed.at[thread.i].last_sample = sample.time;
    return ptop_wall_note_cpu(&dispatch->wall, thread, &sample, err);
}

static bool add_zones(struct ptop_dispatch *dispatch, const struct ptop_task_event *event,
                      struct ptop_error *err) {
    while (dispatch->streams.len <= event->data.stream)
        TRY(PTOP_PUSH(&dispatch->streams, err, NULL));
    struct ptop_zone_stream **stream = &dispatch->streams.at[event->data.stream];
    if (!*stream) {
        ptop_thread_id thread;
        TRY(list_thread(dispatch, event, &thread, err) && PTOP_NEW(*stream, 1, err));
        (*stream)->thread = thread;
        (*stream)->process = ptop_process_key(&event->task);
    }
    return ptop_zones_enter(&dispatch->zones, *stream, event->data.bytes,
                            event->data.size / sizeof(uint64_t), err);
}

/* Open zones end at `now`, or where their thread was last seen if that is later. */
static bool end_zones(struct ptop_dispatch *dispatch, uint32_t number, int64_t now,
                      struct ptop_error *err) {
    struct ptop_zone_stream *stream =
        number < dispatch->streams.len ? dispatch->streams.at[number] : NULL;
    if (!stream)
        return true;
    const int64_t last_seen =
        PTOP_MIN(dispatch->threads.listed.at[stream->thread.i].last_sample, ptop_now());
    TRY(ptop_zones_end_stream(&dispatch->zones, stream, PTOP_MAX(now, last_seen), err));
    dispatch->damaged += stream->decoder.damaged;
    ptop_zone_stream_free(stream);
    dispatch->streams.at[number] = NULL;
    return true;
}

static bool add_data(struct ptop_dispatch *dispatch, const struct ptop_task_event *event,
                     struct ptop_error *err) {
    const struct ptop_task_data *data = &event->data;
    ptop_thread_id thread;
    switch ((enum ptop_data_type)data->type) {
    case PTOP_DATA_LOCK:
        return list_thread(dispatch, event, &thread, err) &&
               ptop_lock_recorder_enter(&dispatch->locks, &event->task, thread, data->bytes, err);
    case PTOP_DATA_SWAP:
        if (ptop_swap_is_sound(data->bytes))
            return list_thread(dispatch, event, &thread, err) &&
                   ptop_frame_log_swap(&dispatch->zones.frames, event->task.image, thread,
                                       data->bytes, err);
        dispatch->damaged++;
        break;
    case PTOP_DATA_ZONES:
        return add_zones(dispatch, event, err);
    case PTOP_DATA_ZONES_END:
        return end_zones(dispatch, data->stream, 0, err);
    case PTOP_DATA_HEAP:
        return ptop_heaps_add(&dispatch->heaps, event, err);
    case PTOP_DATA_HEAP_SWEEP:
        return ptop_heaps_sweep(&dispatch->heaps, err);
    }
    return true;
}

static bool end_image(struct ptop_dispatch *dispatch, uint32_t image, int64_t time,
                      struct ptop_error *err) {
    TRY(ptop_heaps_end_image(&dispatch->heaps, image, err) &&
        ptop_lock_recorder_end_image(&dispatch->locks, image, time, err));
    TRY(ptop_unwinder_end_image(dispatch->unwinder, image, err));
    ptop_frame_log_end_image(&dispatch->zones.frames, image);
    return true;
}

static bool dispatch_event(struct ptop_dispatch *dispatch, const struct ptop_task_event *event,
                           uint32_t sampler, struct ptop_error *err) {
    ptop_thread_id thread;
    switch (event->kind) {
    case PTOP_THREAD_START:
    case PTOP_THREAD_FOUND:
    case PTOP_THREAD_NAME:
    case PTOP_THREAD_END:
    case PTOP_PROCESS_EXEC:
        return ptop_thread_table_track(&dispatch->threads, event, sampler, err);
    case PTOP_PROCESS_LOADED:
        return list_thread(dispatch, event, &thread, err);
    case PTOP_PROCESS_COMMAND:
        return true; /* only for the log of processes */
    case PTOP_PROCESS_FORK:
    case PTOP_PROCESS_MAP:
    case PTOP_PROCESS_UNMAP:
        break; /* the unwinder already got these in the preview */
    case PTOP_IMAGE_END:
        TRY(end_image(dispatch, event->task.image, event->time, err));
        ptop_jit_map_remove_if_ended(ptop_image_of(&event->task).pid);
        break;
    case PTOP_CPU_SAMPLE:
        return add_cpu_sample(dispatch, event, err) &&
               learn_thread_name(dispatch, event, &event->cpu.sample, err);
    case PTOP_CPU_READING:
        return ptop_cpu_add_reading(&dispatch->cpu, event, err);
    case PTOP_OBSERVATION:
        return list_thread(dispatch, event, &thread, err) &&
               add_observation(dispatch, thread, event, err) &&
               learn_thread_name(dispatch, event, &event->observation.sample, err);
    case PTOP_PAGE_FAULTS:
        return list_thread(dispatch, event, &thread, err) &&
               ptop_faults_add(&dispatch->faults, thread, event, err);
    case PTOP_TASK_DATA:
        return add_data(dispatch, event, err);
    }
    return true;
}

bool ptop_dispatch_batch(struct ptop_dispatch *dispatch, const struct ptop_batch *batch,
                         struct ptop_error *err) {
    for (uint32_t i = 0; i < batch->events.len; i++)
        TRY(dispatch_event(dispatch, &batch->events.at[i], batch->sampler, err) &&
            ptop_process_log_track(&dispatch->processes, &dispatch->threads, &batch->events.at[i],
                                   err));
    return true;
}

/* A JVM is asked for its map when it is found, for a live view, and again at the end. */
static bool name_late(struct ptop_dispatch *dispatch, bool is_last, struct ptop_error *err) {
    int32_t pid;
    for (uint32_t row = 0; dispatch->may_run_jcmd &&
                           (pid = ptop_unwinder_next_unread_jvm(dispatch->unwinder, &row)) != 0;) {
        uint32_t *was_asked = ptop_map_slot(&dispatch->asked_jvms, (uint32_t)pid, err);
        TRY(was_asked);
        if (is_last || !*was_asked)
            ptop_jit_map_request(pid);
        *was_asked = true;
    }
    dispatch->next_late_naming = ptop_now() + LATE_NAMING_INTERVAL;
    return ptop_unwinder_name_late(dispatch->unwinder, err);
}

bool ptop_dispatch_name_late(struct ptop_dispatch *dispatch, struct ptop_error *err) {
    return ptop_now() < dispatch->next_late_naming || name_late(dispatch, false, err);
}

bool ptop_dispatch_close(struct ptop_dispatch *dispatch, struct ptop_error *err) {
    struct ptop_outcome *outcome = dispatch->outcome;
    const bool program_runs_on = outcome->ending.cause != PTOP_END_OF_PROGRAM;
    TRY(ptop_heaps_close(&dispatch->heaps, err) && name_late(dispatch, true, err) &&
        ptop_cpu_close(&dispatch->cpu, err) && ptop_wall_close(&dispatch->wall, err));
    outcome->waiting_time = dispatch->wall.waiting_time;
    ptop_jit_maps_remove_all();
    for (uint32_t i = 0; i < dispatch->streams.len; i++)
        TRY(end_zones(dispatch, i, program_runs_on ? outcome->ending.time : 0, err));
    outcome->lacks_frames =
        dispatch->bounds.frame_limit && !ptop_bounds_have_all_frames(&dispatch->bounds);
    outcome->counts.damaged += dispatch->damaged;
    TRY(dispatch->keeper.left_out == 0 ||
        ptop_describe(dispatch->profile, err, "Code left out", "%u of the functions",
                      dispatch->keeper.left_out));
    return ptop_lock_recorder_close(&dispatch->locks, outcome->ending.time,
                                    outcome->counts.lock_waits, err);
}
