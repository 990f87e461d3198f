#include "record/launch/samplers.h"

#include "record/collector/samplers/outside/perf_rings.h"
#include "record/collector/samplers/outside/tracer.h"
#include "record/collector/samplers/wall/sampler.h"
#include "record/collector/system.h"
#include "record/launch/refusal.h"

/* Sets *out to PTOP_SAMPLER_PERF or PTOP_SAMPLER_PTRACE, whichever can sample all the processes. */
static bool choose_for_attach(const struct ptop_record_options *options,
                              const struct ptop_perf_probe *probe, enum ptop_sampler_choice *out,
                              struct ptop_error *err) {
    struct ptop_refusal refusal = {
        options->pids[0], options->sampler == PTOP_SAMPLER_PTRACE ? NULL : probe->refusal, NULL};
    bool has_perf = options->sampler != PTOP_SAMPLER_PTRACE && !probe->refusal;
    for (uint32_t i = 0; has_perf && i < options->pid_count; i++) {
        const int fault =
            ptop_perf_try(ptop_perf_attributes(PTOP_NS_PER_MS, false), options->pids[i]);
        /* A main thread may have left before the others. */
        has_perf = fault == 0 || fault == ESRCH;
        refusal = (struct ptop_refusal){options->pids[i], has_perf ? NULL : strerror(fault), NULL};
    }
    *out = has_perf ? PTOP_SAMPLER_PERF : PTOP_SAMPLER_PTRACE;
    if (has_perf)
        return true;
    if (options->sampler == PTOP_SAMPLER_PERF)
        return ptop_fail_as_refused(refusal, err);
    for (uint32_t i = 0; i < options->pid_count; i++) {
        const int fault = ptop_tracer_try(options->pids[i]);
        if (fault != 0)
            return ptop_fail_as_refused(
                (struct ptop_refusal){options->pids[i], refusal.perf, strerror(fault)}, err);
    }
    return true;
}

/* *out is NULL if there is to be none. */
static bool add_outside(struct ptop_collector *collector, const struct ptop_record_options *options,
                        const struct ptop_perf_probe *probe, struct ptop_outside_sampler **out,
                        struct ptop_error *err) {
    enum ptop_sampler_choice choice = options->sampler;
    *out = NULL;
    if (options->pid_count != 0)
        TRY(choose_for_attach(options, probe, &choice, err));
    else if (choice == PTOP_SAMPLER_AUTO)
        choice = probe->refusal ? PTOP_SAMPLER_PTRACE : PTOP_SAMPLER_PERF;
    if (choice == PTOP_SAMPLER_PRELOAD)
        return true;
    if (choice == PTOP_SAMPLER_PERF && probe->refusal)
        return ptop_fail_as_refused((struct ptop_refusal){.perf = probe->refusal}, err);
    TRY((choice == PTOP_SAMPLER_PERF ? ptop_perf_sampler_new
                                     : ptop_ptrace_sampler_new)(options->frequency, out, err));
    if (choice == PTOP_SAMPLER_PERF && options->is_light)
        ptop_perf_sampler_lighten(*out);
    return ptop_collector_add_sampler(collector, &(*out)->sampler, err);
}

bool ptop_add_samplers(struct ptop_collector *collector, const struct ptop_record_options *options,
                       struct ptop_sampler_plan plan, struct ptop_samplers *out,
                       struct ptop_error *err) {
    *out = (struct ptop_samplers){0};
#if !defined __x86_64__ && !defined __aarch64__
    return PTOP_FAIL(err, PTOP_E_INCOMPATIBLE, "an x86-64 or ARM64 processor",
                     "Record with another profiler, such as samply, and open its file.",
                     "ptop has no sampler for this processor");
#endif
    struct ptop_perf_probe probe = ptop_probe_perf();
    if (plan.roots == PTOP_ROOTS_ARE_RUNNING)
        ptop_close(&probe.event);
    else
        TRY(ptop_preload_sampler_new(options, probe, plan.preloaded_pid, &out->preload, err) &&
            ptop_collector_add_sampler(collector, &out->preload->sampler, err));

    struct ptop_tree_settings settings = {.roots = plan.roots};
    TRY(add_outside(collector, options, &probe, &settings.outside, err));
    settings.samples_all = settings.outside && plan.roots != PTOP_ROOT_IS_PRELOADED &&
                           (!ptop_uses_preload(options) || plan.root_ignores_preload);
    out->may_trace = settings.outside && !settings.outside->is_inherited;
    TRY(ptop_process_tree_new(options, settings, &out->tree, err) &&
        ptop_collector_add_sampler(collector, ptop_process_tree_sampler(out->tree), err));

    struct ptop_sampler *wall;
    const bool may_use_perf = !probe.refusal && options->sampler != PTOP_SAMPLER_PTRACE;
    return !options->wants_wall || (ptop_wall_sampler_new(options, may_use_perf, &wall, err) &&
                                    ptop_collector_add_sampler(collector, wall, err));
}
