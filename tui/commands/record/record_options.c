#include "tui/commands/record/record_options.h"

enum { HIGHEST_FREQUENCY = 20000, MS_PER_S = 1000 };

static bool parse_count(const char *value, uint64_t most, uint64_t *out) {
    return ptop_text_to_u64(ptop_text_of(value), out) && *out >= 1 && *out <= most;
}

static bool parse_seconds(const char *value, int64_t *ns) {
    int64_t as_ms;
    return ptop_time_parse_ms(ptop_text_of(value), &as_ms) && as_ms >= 0 &&
           !__builtin_mul_overflow(as_ms, MS_PER_S, ns);
}

bool set_output(struct settings *settings, const char *value, struct ptop_error *err) {
    if (!*value)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "the path of a file or a pipe, or -",
                         "Write it as in -o app.ptop.", "--output cannot be '%s'", value);
    settings->recording.output = value;
    return true;
}

#define DEFINE_FLAG(field)                                                                   \
    bool set_##field(struct settings *settings, const char *value, struct ptop_error *err) { \
        (void)value;                                                                         \
        (void)err;                                                                           \
        settings->recording.field = true;                                                    \
        return true;                                                                         \
    }
DEFINE_FLAG(replaces_output)
DEFINE_FLAG(wants_wall)
DEFINE_FLAG(wants_locks)
DEFINE_FLAG(wants_allocations)
DEFINE_FLAG(ignores_swaps)
DEFINE_FLAG(ignores_python)
DEFINE_FLAG(leaves_runtimes_alone)

bool add_pids(struct settings *settings, const char *value, struct ptop_error *err) {
    const uint32_t before = settings->pids.len;
    bool is_list = true;
    uint64_t pid;
    /* pidof and pgrep separate them with spaces and new lines. */
    for (const char *at = value; is_list && *(at += strspn(at, ", \n"));
         at += strcspn(at, ", \n")) {
        is_list = ptop_text_to_u64((struct ptop_text){at, strcspn(at, ", \n")}, &pid) && pid >= 1 &&
                  pid <= INT32_MAX;
        TRY(!is_list || PTOP_PUSH(&settings->pids, err, (int32_t)pid));
    }
    return (is_list && settings->pids.len > before) ||
           PTOP_FAIL(err, PTOP_E_ARGUMENTS, "process ids, with commas between",
                     "Write it as in -p 1234,1235, or -p \"$(pgrep NAME)\".",
                     "--pid cannot be '%s'", value);
}

bool set_sampler(struct settings *settings, const char *value, struct ptop_error *err) {
    static const char *const names[] = {[PTOP_SAMPLER_AUTO] = "auto",
                                        [PTOP_SAMPLER_PRELOAD] = "preload",
                                        [PTOP_SAMPLER_PERF] = "perf",
                                        [PTOP_SAMPLER_PTRACE] = "ptrace"};
    for (size_t i = 0; i < PTOP_COUNT(names); i++) {
        if (strcmp(value, names[i]) == 0) {
            settings->recording.sampler = (enum ptop_sampler_choice)i;
            return true;
        }
    }
    return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "auto, preload, perf or ptrace",
                     "Write it as in --sampler perf.", "--sampler cannot be '%s'", value);
}

bool set_frequency(struct settings *settings, const char *value, struct ptop_error *err) {
    uint64_t frequency;
    if (!parse_count(value, HIGHEST_FREQUENCY, &frequency))
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a whole number from 1 to 20000",
                         "Write it as in -F 4000.", "--frequency cannot be '%s'", value);
    settings->recording.frequency = (uint32_t)frequency;
    return true;
}

bool set_delay(struct settings *settings, const char *value, struct ptop_error *err) {
    return parse_seconds(value, &settings->recording.delay) ||
           PTOP_FAIL(err, PTOP_E_ARGUMENTS, "seconds, 0 or more", "Write it as in --delay 2.5.",
                     "--delay cannot be '%s'", value);
}

bool set_duration(struct settings *settings, const char *value, struct ptop_error *err) {
    int64_t *duration = &settings->recording.duration;
    return (parse_seconds(value, duration) && *duration > 0) ||
           PTOP_FAIL(err, PTOP_E_ARGUMENTS, "seconds, above 0", "Write it as in --duration 2.5.",
                     "--duration cannot be '%s'", value);
}

bool set_event_limit(struct settings *settings, const char *value, struct ptop_error *err) {
    return parse_count(value, UINT64_MAX, &settings->recording.event_limit) ||
           PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a whole number, above 0",
                     "Write it as in --event-limit 100000.", "--event-limit cannot be '%s'", value);
}

bool set_frame_limit(struct settings *settings, const char *value, struct ptop_error *err) {
    return parse_count(value, UINT64_MAX, &settings->recording.frame_limit) ||
           PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a whole number, above 0",
                     "Write it as in --frame-limit 120.", "--frame-limit cannot be '%s'", value);
}

bool set_keep_last(struct settings *settings, const char *value, struct ptop_error *err) {
    int64_t *length = &settings->recording.keep_last;
    return (parse_seconds(value, length) && *length > 0) ||
           PTOP_FAIL(err, PTOP_E_ARGUMENTS, "seconds, above 0", "Write it as in --keep-last 30.",
                     "--keep-last cannot be '%s'", value);
}

bool set_keep_slow_frames(struct settings *settings, const char *value, struct ptop_error *err) {
    int64_t *slow = &settings->recording.slow_frame;
    return (ptop_time_parse_ms(ptop_text_of(value), slow) && *slow > 0) ||
           PTOP_FAIL(err, PTOP_E_ARGUMENTS, "milliseconds, above 0",
                     "Write it as in --keep-slow-frames 25.", "--keep-slow-frames cannot be '%s'",
                     value);
}

bool set_collect_for(struct settings *settings, const char *value, struct ptop_error *err) {
    uint64_t pid;
    if (!parse_count(value, INT32_MAX, &pid))
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a process id",
                         "This option is only for the preloaded library.",
                         "--collect-for cannot be '%s'", value);
    settings->collect_for = (int32_t)pid;
    return true;
}
