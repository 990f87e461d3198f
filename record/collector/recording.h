/* record/collector/recording.h: what was asked of a recording, and what came of it. */
#ifndef PTOP_RECORD_COLLECTOR_RECORDING_H
#define PTOP_RECORD_COLLECTOR_RECORDING_H

#include "core/model/profile.h"

enum ptop_sampler_choice {
    PTOP_SAMPLER_AUTO,
    PTOP_SAMPLER_PRELOAD,
    PTOP_SAMPLER_PERF,
    PTOP_SAMPLER_PTRACE
};

/* Strings are borrowed. A bound of 0 is no bound. */
struct ptop_record_options {
    const char *output; /* NULL: a new file, named after the program */
    bool replaces_output;
    bool wants_wall, wants_locks, wants_allocations, ignores_swaps, ignores_python;
    /* For many attaches at once, as in ptop top. Children, the kernel's own calls and the roots of
     * deep stacks are left out, the rings are small, and /proc is read seldom. */
    bool is_light;
    bool leaves_runtimes_alone; /* Node and Java get no flags, and no jcmd is run */
    bool may_run_jcmd;
    enum ptop_sampler_choice sampler;
    const int32_t *pids; /* of running processes to attach to */
    uint32_t pid_count;
    uint32_t frequency;            /* samples for each second of CPU time */
    int64_t delay, duration;       /* nanoseconds */
    int64_t keep_last, slow_frame; /* likewise: --keep-last and --keep-slow-frames */
    uint64_t event_limit, frame_limit;
    const char *const *symbol_directories;
    size_t symbol_directory_count;
};

static inline bool ptop_uses_preload(const struct ptop_record_options *options) {
    return options->pid_count == 0 && options->sampler <= PTOP_SAMPLER_PRELOAD;
}

/* What the samplers have counted so far. */
struct ptop_sampler_counts {
    uint64_t dropped;          /* samples and events that found a ring full */
    uint64_t lost_allocations; /* of those, calls of malloc and free */
    uint64_t damaged;          /* runs of bytes that were not records */
    uint64_t threads, threads_at_tick_rate, missed_threads;
    uint64_t threads_from_outside;
    int outside_refusal; /* the errno of the last thread that could not be sampled from outside */
    uint64_t lock_waits; /* that have begun, recorded or not */
};

enum ptop_end_cause {
    PTOP_END_OF_PROGRAM,
    PTOP_END_OF_DURATION,
    PTOP_END_OF_EVENTS,
    PTOP_END_OF_FRAMES,
    PTOP_END_BY_DETACHING, /* the usual end of an attach */
    PTOP_END_BY_SIGNAL,    /* to the collector */
    PTOP_END_BY_FAILURE,
};

enum ptop_root_fate {
    PTOP_ROOT_RUNS,
    PTOP_ROOT_HAS_STATUS,
    PTOP_ROOT_LEFT,     /* through exit, with a status that only its parent learns */
    PTOP_ROOT_VANISHED, /* by a signal or by _exit */
};

struct ptop_ending {
    enum ptop_end_cause cause;
    int64_t time;
    enum ptop_root_fate fate;
    int wait_status;
    uint32_t survivors; /* recorded processes, other than the root, that still run */
};

struct ptop_lock_counts {
    bool are_recorded;
    uint64_t waits, pooled, unfinished, dropped;
    double time;
};

struct ptop_heap_totals {
    bool is_recorded, is_unreliable;
    uint64_t count, bytes, leaked_blocks, leaked_bytes;
    uint64_t peak; /* the highest of any one process */
};

enum ptop_unsampled_reason {
    PTOP_UNSAMPLED_SYSTEM_TIME,
    PTOP_UNSAMPLED_IN_THREAD,
    PTOP_UNSAMPLED_IN_PROCESS,
    PTOP_UNSAMPLED_IN_ENDED_PROCESSES,
    PTOP_UNSAMPLED_REASONS,
};

struct ptop_outcome {
    struct ptop_ending ending;
    struct ptop_sampler_counts counts;
    struct ptop_lock_counts locks;
    uint64_t samples, incomplete_stacks, joined_stacks, over_limit, file_bytes;
    uint64_t zones, frames, lost_gpu_zones;
    struct ptop_heap_totals heap;
    bool lacks_frames; /* of those that were asked for */
    bool has_unbalanced_zones;
    double cpu_time, waiting_time;
    double unsampled_time[PTOP_UNSAMPLED_REASONS]; /* parts of `cpu_time` */
    uint64_t unseen_threads;                       /* whose waits the kernel would not show */
    const struct ptop_profile *profile; /* names, warnings and completeness, but no samples */
    PTOP_ARRAY(double) self_time;       /* by function; may be shorter than their table */
    bool is_empty;                      /* no thread was sampled, so nothing was saved */
    bool has_failed;
    struct ptop_error failure;
};

#endif
