/* record/collector/samplers/outside/outside.h: a sampler that needs nothing inside the program. It
 * samples the threads that it is given; record/collector/samplers/tree/ finds them. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_OUTSIDE_OUTSIDE_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_OUTSIDE_OUTSIDE_H

#include "record/collector/samplers/outside/images.h"

enum ptop_outside_mode {
    PTOP_SAMPLE_FROM_NOW,
    PTOP_SAMPLE_FROM_EXEC, /* for a child that has yet to run its program */
    PTOP_SAMPLE_ALONE,     /* without the threads and children that it starts */
};

/* The first member of each such sampler's own struct. */
struct ptop_outside_sampler {
    struct ptop_sampler sampler;
    struct ptop_images images;
    const char *method; /* as in "by perf events" */
    uint32_t frequency;
    bool is_inherited;     /* new threads and children are sampled by themselves */
    bool sees_system_time; /* at least as time in the user's call */
    bool sees_kernel;      /* with the kernel's own calls */

    /* Returns 0, or why not as an errno.
     */
    int (*add)(struct ptop_outside_sampler *sampler, int32_t pid, int32_t tid,
               enum ptop_outside_mode mode);
    /* For a thread that has ended, or that another sampler has taken over. */
    void (*remove)(struct ptop_outside_sampler *sampler, int32_t tid, bool has_ended);
};

/* Call these while there is only one thread. The first needs perf events to be allowed. */
bool ptop_perf_sampler_new(uint32_t frequency, struct ptop_outside_sampler **out,
                           struct ptop_error *err);
/* Makes a new perf sampler as a recording that `is_light` wants it. */
void ptop_perf_sampler_lighten(struct ptop_outside_sampler *sampler);
bool ptop_ptrace_sampler_new(uint32_t frequency, struct ptop_outside_sampler **out,
                             struct ptop_error *err);

#endif
