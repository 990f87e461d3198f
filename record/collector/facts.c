#include "record/collector/facts.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>

#include "core/model/builder.h"

bool ptop_describe(struct ptop_profile *profile, struct ptop_error *err, const char *label,
                   const char *format, ...) {
    char value[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    return ptop_add_fact(profile, label, ptop_text_of(value), err);
}

static double seconds(int64_t ns) {
    return (double)ns / PTOP_NS_PER_S;
}

bool ptop_describe_start(struct ptop_profile *profile, const char *command,
                         const struct ptop_record_options *options, struct ptop_error *err) {
    TRY(ptop_add_fact(profile, "Command", ptop_text_of(command), err));
    struct tm now;
    char date[32];
    if (gmtime_r(&(time_t){time(NULL)}, &now) && strftime(date, sizeof date, "%F %T UTC", &now))
        TRY(ptop_describe(profile, err, "Started", "%s", date));
    struct utsname host;
    if (uname(&host) == 0)
        TRY(ptop_describe(profile, err, "System", "%s %s %s", host.sysname, host.release,
                          host.machine));
    TRY(ptop_describe(profile, err, "Recorder", "ptop " PTOP_VERSION));
    return options->delay == 0 ||
           ptop_describe(profile, err, "Delay", "%g s", seconds(options->delay));
}

void ptop_describe_progress(struct ptop_profile *profile, const struct ptop_outcome *outcome) {
    struct ptop_completeness *completeness = &profile->completeness;
    completeness->retained = outcome->samples + outcome->zones;
    completeness->dropped = outcome->counts.dropped + outcome->over_limit + outcome->lost_gpu_zones;
    if (completeness->dropped != 0)
        completeness->status = PTOP_OVERFLOW;
}

static bool was_killed(const struct ptop_ending *ending) {
    return ending->fate == PTOP_ROOT_HAS_STATUS && WIFSIGNALED(ending->wait_status);
}

PTOP_PRINTF(3, 4)
static bool add_reason(struct ptop_buffer *reasons, struct ptop_error *err, const char *format,
                       ...) {
    char reason[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    return ptop_buffer_printf(reasons, err, "%s%s", reasons->len ? "; " : "", reason);
}

static bool list_reasons(const struct ptop_outcome *outcome, struct ptop_buffer *out,
                         struct ptop_error *err) {
    const struct ptop_ending *ending = &outcome->ending;
    if (outcome->over_limit != 0)
        TRY(add_reason(out, err, "the event limit was reached"));
    if (outcome->lacks_frames)
        TRY(add_reason(out, err, "it ended after %" PRIu64 " frames, before the frame limit",
                       outcome->frames));
    if (outcome->counts.dropped != 0)
        TRY(add_reason(out, err, "the collector fell behind"));
    if (outcome->lost_gpu_zones != 0)
        TRY(add_reason(out, err, "GPU zones were dropped"));
    if (was_killed(ending))
        TRY(add_reason(out, err, "the program was killed by signal %d (%s)",
                       WTERMSIG(ending->wait_status), strsignal(WTERMSIG(ending->wait_status))));
    if (ending->fate == PTOP_ROOT_VANISHED)
        TRY(add_reason(out, err, "the program was killed, or called _exit"));
    if (ending->cause == PTOP_END_BY_SIGNAL)
        TRY(add_reason(out, err, "the collector was told to stop"));
    if (ending->cause == PTOP_END_BY_FAILURE)
        TRY(add_reason(out, err, "the collector failed"));
    if (ending->cause == PTOP_END_OF_PROGRAM && ending->survivors != 0)
        TRY(add_reason(out, err, "%u %s still running", ending->survivors,
                       ending->survivors == 1 ? "process was" : "processes were"));
    if (outcome->counts.missed_threads != 0)
        TRY(add_reason(out, err, "%" PRIu64 " of the threads could not be sampled",
                       outcome->counts.missed_threads));
    if (outcome->unseen_threads != 0)
        TRY(add_reason(out, err,
                       "the kernel would not show where %" PRIu64 " of the threads waited",
                       outcome->unseen_threads));
    if (outcome->counts.damaged != 0)
        TRY(add_reason(out, err, "the program wrote over some of its samples"));
    return true;
}

static bool judge_completeness(struct ptop_profile *profile, const struct ptop_outcome *outcome,
                               struct ptop_error *err) {
    struct ptop_buffer reasons = {0};
    const bool listed =
        list_reasons(outcome, &reasons, err) &&
        ptop_intern_string(profile, ptop_buffer_text(&reasons), &profile->completeness.reason, err);
    profile->completeness.status = reasons.len ? PTOP_PARTIAL : PTOP_COMPLETE;
    ptop_describe_progress(profile, outcome);
    ptop_buffer_free(&reasons);
    return listed;
}

/* Every reason is listed in the capture's facts. A reason that covers much of the time is also a
 * warning. */
static bool describe_unsampled(struct ptop_profile *profile, const struct ptop_outcome *outcome,
                               struct ptop_error *err) {
    static const char *const reasons[] = {
        [PTOP_UNSAMPLED_SYSTEM_TIME] = "system time, whose stacks need root or CAP_PERFMON",
        [PTOP_UNSAMPLED_IN_THREAD] =
            "in threads that were not being sampled, or whose samples were dropped",
        [PTOP_UNSAMPLED_IN_PROCESS] = "in starting and ending processes and threads",
        [PTOP_UNSAMPLED_IN_ENDED_PROCESSES] = "in processes that ended before they were sampled",
    };
    const double worth_a_warning = PTOP_MAX(outcome->cpu_time / 20, 100.0 * PTOP_NS_PER_MS);
    for (size_t i = 0; i < PTOP_COUNT(reasons); i++) {
        const double time = outcome->unsampled_time[i];
        TRY(time == 0 || ptop_describe(profile, err, "Unsampled", "%.1f ms %s",
                                       time / PTOP_NS_PER_MS, reasons[i]));
        TRY(time < worth_a_warning ||
            ptop_add_warning(
                profile, err, "%.0f%% of the CPU time has no stack and is under [unsampled]: %s%s",
                100 * time / outcome->cpu_time, reasons[i],
                i == PTOP_UNSAMPLED_IN_PROCESS ? "; a higher -F catches shorter threads" : ""));
    }
    return true;
}

static bool describe_outside(struct ptop_profile *profile, const struct ptop_outcome *outcome,
                             struct ptop_error *err) {
    const struct ptop_sampler_counts *counts = &outcome->counts;
    TRY(counts->threads_from_outside == 0 ||
        ptop_describe(profile, err, "Sampled from outside", "%" PRIu64 " of the threads",
                      counts->threads_from_outside));
    TRY(counts->outside_refusal == 0 ||
        ptop_add_warning(profile, err,
                         "a thread could not be sampled from outside (%s); try again as root",
                         strerror(counts->outside_refusal)));
    TRY(outcome->joined_stacks == 0 ||
        ptop_describe(profile, err, "Joined stacks", "%" PRIu64, outcome->joined_stacks));
    return outcome->joined_stacks * 100 <= outcome->samples ||
           ptop_add_warning(profile, err,
                            "%" PRIu64 " of the stacks were joined: their outer callers were read "
                            "a moment after the sample, and may have changed",
                            outcome->joined_stacks);
}

bool ptop_describe_end(struct ptop_profile *profile, const struct ptop_outcome *outcome,
                       struct ptop_error *err) {
    const struct ptop_ending *ending = &outcome->ending;
    if (was_killed(ending))
        TRY(ptop_describe(profile, err, "Exit status", "signal %d", WTERMSIG(ending->wait_status)));
    else if (ending->fate == PTOP_ROOT_HAS_STATUS)
        TRY(ptop_describe(profile, err, "Exit status", "%d", WEXITSTATUS(ending->wait_status)));
    if (ending->cause == PTOP_END_OF_DURATION)
        TRY(ptop_describe(profile, err, "Stopped", "after the duration that was asked for"));
    if (ending->cause == PTOP_END_OF_FRAMES)
        TRY(ptop_describe(profile, err, "Stopped", "after the frames that were asked for"));
    TRY(ptop_describe(profile, err, "Incomplete stacks", "%" PRIu64, outcome->incomplete_stacks));
    TRY(ptop_describe(profile, err, "Missed threads", "%" PRIu64, outcome->counts.missed_threads));
    if (outcome->counts.threads_at_tick_rate != 0)
        TRY(ptop_add_warning(profile, err,
                             "%" PRIu64 " of the threads got no perf event, and were sampled no "
                             "faster than the kernel's tick",
                             outcome->counts.threads_at_tick_rate));
    return describe_outside(profile, outcome, err) && describe_unsampled(profile, outcome, err) &&
           judge_completeness(profile, outcome, err);
}
