/* record/collector/samplers/preload/preload.h: the sampler that reads what libptop-preload.so and
 * libptop write from inside the recorded programs. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_PRELOAD_PRELOAD_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_PRELOAD_PRELOAD_H

#include "record/collector/samplers/perf_probe.h"
#include "record/collector/samplers/preload/drain.h"
#include "record/collector/samplers/preload/join_socket.h"

struct ptop_preload_sampler {
    struct ptop_sampler sampler;
    struct ptop_join_socket socket;
    struct ptop_perf_probe probe;

    struct ptop_shared_memory shared;
    struct ptop_drain drain;
    uint32_t frequency;
    bool is_preloaded; /* if not, only programs that link libptop will join */
    int64_t last_activity;

    /* For a program that started its own collector, and has no parent here to say when it ends. */
    bool follows_root, root_has_left, root_is_dead, has_asked_to_save;
    int root_pidfd;
};

/* Whether the options ask for something that no sampler outside the program can give. */
static inline bool ptop_needs_preload(const struct ptop_record_options *options) {
    return options->sampler == PTOP_SAMPLER_PRELOAD || options->wants_locks ||
           options->wants_allocations;
}

/* Takes over the probe, also on failure. `own_pid` is that of a program that started its own
 * collector, or else 0; such a recording ends with the last of its processes. */
bool ptop_preload_sampler_new(const struct ptop_record_options *options,
                              struct ptop_perf_probe probe, int32_t own_pid,
                              struct ptop_preload_sampler **out, struct ptop_error *err);

#endif
