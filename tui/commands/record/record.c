#include "tui/cli/command.h"
#include "tui/commands/record/watch.h"
#include "tui/remote/served.h"

enum { DEFAULT_FREQUENCY = 1000 };

static bool check_samplers(const struct settings *settings, struct ptop_error *err) {
    const struct ptop_record_options *options = &settings->recording;
    const bool attaches = settings->pids.len != 0;
    const char *inside = options->wants_locks                       ? "--locks"
                         : options->wants_allocations               ? "--allocations"
                         : !attaches                                ? NULL
                         : options->frame_limit                     ? "--frame-limit"
                         : options->slow_frame                      ? "--keep-slow-frames"
                         : options->sampler == PTOP_SAMPLER_PRELOAD ? "--sampler preload"
                                                                    : NULL;
    if (inside && attaches)
        return PTOP_FAIL(
            err, PTOP_E_ARGUMENTS, "a program for ptop to start",
            "Start it with ptop record -- ./app, or with LD_PRELOAD.",
            "%s needs the preloaded library, which cannot be added to a running process", inside);
    if (inside && !ptop_uses_preload(options))
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "--sampler auto or preload", "Leave --sampler out.",
                         "%s needs the preloaded library", inside);
    return true;
}

static bool check(const struct settings *settings, struct ptop_error *err) {
    const char *output = settings->recording.output;
    if ((settings->program != NULL) + (settings->collect_for != 0) + (settings->pids.len != 0) != 1)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a command to record, or a running process",
                         "Write it as in ptop record -- ./app, or ptop record -p 1234.",
                         "record needs either a program to run or -p with a process id");
    TRY(!settings->host || !settings->collect_for ||
        PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a program to record, or -p", "Leave --collect-for out.",
                  "--collect-for cannot be used with --host"));
    TRY(check_samplers(settings, err));
    if (settings->recording.keep_last && (settings->is_live || settings->recording.slow_frame))
        return PTOP_FAIL(
            err, PTOP_E_ARGUMENTS, "only one of the two options", "Leave one of them out.",
            "--keep-last writes the capture only at the end, so it cannot be used with %s",
            settings->is_live ? "--live" : "--keep-slow-frames");
    if (settings->collect_for && (settings->is_live || (output && strcmp(output, "-") == 0)))
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a file, which ptop can follow as it grows",
                         "Set PTOP_OUTPUT to a file, or use ptop record.",
                         "with LD_PRELOAD alone, ptop cannot use the terminal or standard output, "
                         "because the program uses them");
    return !settings->is_live || served() || watch_check(output, err);
}

static bool run(struct request *request, struct ptop_error *err) {
    const struct settings *settings = request->settings;
    struct session session = {.options = settings->recording,
                              .typed_words = settings->words,
                              .is_live = settings->is_live && !served(),
                              .client = served(),
                              .is_watched_by_client = settings->is_live && served()};
    session.options.symbol_directories = settings->symbol_directories.at;
    session.options.symbol_directory_count = settings->symbol_directories.len;
    session.options.pids = settings->pids.at;
    session.options.pid_count = settings->pids.len;
    if (session.options.frequency == 0)
        session.options.frequency = DEFAULT_FREQUENCY;
    occupy_standard_descriptors();
    const bool done =
        settings->host ? session_record_on_host(&session, settings, &request->wait_status, err)
        : settings->program
            ? session_launch(&session, settings->program, &request->wait_status, err)
        : settings->collect_for ? session_collect_for(&session, settings->collect_for, err)
                                : session_attach(&session, &request->wait_status, err);
    session_free(&session);
    return done;
}

const struct command record_command = {
    .name = "record",
    .operands = "[PROGRAM...]",
    .summary = "Record where a program spends its time",
    .description = "Runs a program, samples the stacks of all its threads and child processes, and "
                   "writes a capture. ptop then exits with the program's status. With -p it "
                   "attaches to a running process instead. With --host it records on another "
                   "machine, and saves the capture here. Each option except -p and --host can also "
                   "be set by an environment variable, such as PTOP_OUTPUT. See ptop-record(1).",
    .examples = {{"Record a program to app.ptop", "ptop record -- ./app"},
                 {"Record process 1234 for 10 seconds", "ptop record -p 1234 --duration 10"},
                 {"Watch a program while it runs, with the time that it waits",
                  "ptop record --live --wall -- ./app"},
                 {"Look for memory leaks", "ptop record --allocations -o leaks.ptop -- ./app"},
                 {"Record a process on a server, and save the capture here",
                  "ptop record --host me@server -p 1234"}},
    .options = OPTION_BIT(OPTION_OUTPUT) | OPTION_BIT(OPTION_FORCE) | OPTION_BIT(OPTION_PID) |
               OPTION_BIT(OPTION_HOST) | OPTION_BIT(OPTION_SAMPLER) | OPTION_BIT(OPTION_FREQUENCY) |
               OPTION_BIT(OPTION_DELAY) | OPTION_BIT(OPTION_DURATION) |
               OPTION_BIT(OPTION_EVENT_LIMIT) | OPTION_BIT(OPTION_FRAME_LIMIT) |
               OPTION_BIT(OPTION_KEEP_LAST) | OPTION_BIT(OPTION_KEEP_SLOW_FRAMES) |
               OPTION_BIT(OPTION_LIVE) | OPTION_BIT(OPTION_WALL) | OPTION_BIT(OPTION_LOCKS) |
               OPTION_BIT(OPTION_ALLOCATIONS) | OPTION_BIT(OPTION_NO_GL_FRAMES) |
               OPTION_BIT(OPTION_NO_PYTHON_FRAMES) | OPTION_BIT(OPTION_NO_RUNTIME_FLAGS) |
               OPTION_BIT(OPTION_COLLECT_FOR),
    .runs_program = true,
    .check = check,
    .run = run,
};
