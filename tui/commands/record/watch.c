#include "tui/commands/record/watch.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/base/private_file.h"
#include "record/collector/system.h"
#include "tui/commands/record/recording.h"

#define LOG_SUFFIX ".log"
enum { START_POLL_MS = 10 };

bool watch_check(const char *output, struct ptop_error *err) {
    struct stat status;
    if (output &&
        (strcmp(output, "-") == 0 || (stat(output, &status) == 0 && !S_ISREG(status.st_mode))))
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a file for --live to follow",
                         "To keep no file, run ptop record -o - ./app 2>log | ptop -",
                         "--live cannot write to %s", output);
    return isatty(STDOUT_FILENO) ||
           PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a terminal",
                     "Record without --live, and open the file from a terminal at any time.",
                     "--live has no screen, since standard output is not a terminal");
}

bool watch_open_log(const struct ptop_output *capture, int *out, struct ptop_error *err) {
    char path[sizeof capture->path + sizeof LOG_SUFFIX];
    snprintf(path, sizeof path, "%s" LOG_SUFFIX, capture->path);
    *out = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC, PTOP_PRIVATE_MODE);
    if (*out >= 0)
        ptop_make_private(*out);
    return *out >= 0 ||
           PTOP_FAIL(err, PTOP_E_WRITE, "a log beside the capture", "Name another file with -o.",
                     "cannot write %s: %s", path, strerror(errno));
}

void watch_tell_of_log(const struct ptop_output *capture) {
    recording_notice("the program's output is in %s" LOG_SUFFIX, capture->path);
}

static void note_end(const struct session *session, struct ptop_child *program) {
    if (program && !program->has_ended && ptop_child_reap(program))
        session_note_exit(session, program);
}

static void pass_on(struct session *session, struct ptop_child *program, int number,
                    bool is_shared) {
    if (program)
        ptop_child_pass_on(program, number, is_shared);
    else
        session->was_told_to_end = true;
}

/* False if the recording ends without a file. */
static bool await_start(struct session *session, struct ptop_child *program) {
    struct pollfd finished = {ptop_collector_finished(session->collector), POLLIN, 0};
    while (!session->file->has_written && !session->was_told_to_end &&
           poll(&finished, 1, START_POLL_MS) <= 0) {
        bool is_shared;
        for (int number; (number = ptop_signals_next(&session->signals, -1, &is_shared)) != 0;)
            pass_on(session, program, number, is_shared);
        note_end(session, program);
    }
    return session->file->has_written;
}

/* The viewer names addresses if the recording has ended already. Like the recorder, it must not
 * wait for a server. The caller frees the list, but not the strings. */
static bool offline_environment(char ***out, struct ptop_error *err) {
    static const char servers[] = "DEBUGINFOD_URLS=";
    size_t count = 0, kept = 0;
    while (environ[count])
        count++;
    TRY(PTOP_NEW(*out, count + 1, err));
    for (size_t i = 0; i < count; i++)
        if (strncmp(environ[i], servers, sizeof servers - 1) != 0)
            (*out)[kept++] = environ[i];
    return true;
}

bool watch_start_viewer(const char *capture, const struct ptop_signals *signals,
                        struct ptop_child *out, struct ptop_error *err) {
    char self[PATH_MAX], path[PATH_MAX + 2];
    if (!realpath("/proc/self/exe", self))
        return PTOP_FAIL_SYSTEM(err, "find the ptop program");
    snprintf(path, sizeof path, "%s%s", capture[0] == '/' ? "" : "./", capture);
    char *const words[] = {self, path, NULL};
    char **environment;
    TRY(offline_environment(&environment, err));
    const bool is_prepared = ptop_child_prepare(
        out, (struct ptop_child_setup){words, environment, .log = -1}, signals, err);
    free(environment);
    TRY(is_prepared);
    return (errno = ptop_child_release(out)) == 0 || PTOP_FAIL_SYSTEM(err, "start the viewer");
}

/* The terminal's keys are the viewer's. A signal from elsewhere is meant for the program, and one
 * that asks for an end ends the viewer too. */
static void attend_both(struct session *session, struct ptop_child *program,
                        struct ptop_child *viewer) {
    const struct ptop_signals *signals = &session->signals;
    for (bool has_left = false; !has_left;) {
        bool is_shared;
        for (int number; (number = ptop_signals_next(signals, -1, &is_shared)) != 0;) {
            if (is_shared)
                continue;
            pass_on(session, program, number, false);
            if (number != SIGUSR1 && number != SIGUSR2)
                ptop_child_pass_on(viewer, number, false);
        }
        note_end(session, program);
        has_left = ptop_child_reap(viewer);
        if (!has_left)
            poll(&(struct pollfd){signals->descriptor, POLLIN, 0}, 1, -1);
    }
}

void watch_recording(struct session *session, struct ptop_child *program) {
    const char *capture = session->file->output.path;
    struct ptop_child viewer;
    struct ptop_error err;
    if (!await_start(session, program))
        return;
    if (watch_start_viewer(capture, &session->signals, &viewer, &err))
        attend_both(session, program, &viewer);
    else
        recording_notice("%s", err.message);
    if (!program) {
        session->was_told_to_end = true;
        return;
    }
    watch_tell_of_log(&session->file->output);
    if (!program->has_ended)
        recording_notice("it is still running, as process %d; Ctrl-C interrupts it",
                         (int)program->pid);
}
