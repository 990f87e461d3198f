#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/build.h"
#include "record/launch/remote/login.h"
#include "tui/cli/allocator.h"
#include "tui/cli/arguments.h"
#include "tui/cli/help.h"
#include "tui/cli/mistakes/next_step.h"
#include "tui/cli/run.h"
#include "tui/cli/shell/complete.h"
#include "tui/remote/agent.h"
#include "tui/remote/served.h"

static void print_licenses(void) {
    const struct build_file *licenses = build_find_file("licenses");
    fputs(licenses ? licenses->bytes
                   : "This ptop holds the demanglers of libiberty, which is under the GNU GPL and "
                     "LGPL.\nIts other libraries are the system's, and their packages have the "
                     "licences.\n",
          stdout);
}

static bool obey(const struct arguments *arguments, int *wait_status, struct failure *failure) {
    if (arguments->settings.wants_help)
        help_print(stdout, arguments->command);
    else if (arguments->settings.wants_version)
        printf("ptop %s\n", build_version());
    else if (arguments->settings.wants_licenses)
        print_licenses();
    else
        return run_command(arguments->command, &arguments->settings, wait_status, failure);
    return true;
}

static bool finish_output(struct ptop_error *err) {
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    const int cause = errno;
    if (cause == EPIPE) {
        /* The reader has seen enough: end quietly, even where SIGPIPE was ignored. */
        signal(SIGPIPE, SIG_DFL);
        raise(SIGPIPE);
    }
    return PTOP_FAIL(err, PTOP_E_WRITE, "a standard output that can be written",
                     "Free some space, or send the output elsewhere.",
                     "cannot write the output: %s", strerror(cause));
}

/* As a recorded program did, so that a shell can tell. A core would replace the program's own. */
static int end_like(int wait_status) {
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    const int number = WTERMSIG(wait_status);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    raise(number);
    return 128 + number; /* the first process of a container cannot be killed that way */
}

/* sudo on the user's machine gives no rights on the host. */
static void name_host(struct ptop_error *err) {
    const bool needs_root = strstr(err->hint, "same command with sudo") != NULL;
    ptop_error_set(err, err->code, err->expected,
                   needs_root ? "Log in as the process's owner or as root, as in --host root@HOST."
                              : err->hint,
                   "on %s: %s", ptop_buffer_text(&served()->host).at, err->message);
}

static void report(struct failure failure, const struct settings *settings, bool is_parsed) {
    struct ptop_buffer command = {0};
    const char *hint = !is_parsed || failure.location
                           ? next_step_find(settings->words, failure.location, &command)
                           : NULL;
    if (hint) {
        failure.error.hint = hint;
        failure.command = command.at;
    }
    if (served())
        name_host(&failure.error);
    failure_print(stderr, &failure, settings->json);
    ptop_buffer_free(&command);
}

int main(int argc, char **argv) {
    char *const *words = argv + (argc > 0);
    if (argc == 3 && strcmp(argv[1], PTOP_AGENT_OPTION) == 0)
        words = agent_serve(argv[2]);
    /* Only the character set: numbers must read the same everywhere. */
    setlocale(LC_CTYPE, "");
    setvbuf(stderr, NULL, _IOLBF, 0);
    allocator_prepare();

    if (argc > 1 && strcmp(argv[1], COMPLETE_OPTION) == 0) {
        complete_print(stdout, argv + 2);
        return 0;
    }
    struct arguments arguments;
    struct failure failure = {0};
    int wait_status = 0;
    const bool is_parsed = arguments_parse(words, isatty(STDIN_FILENO), &arguments, &failure.error);
    const bool done =
        is_parsed && obey(&arguments, &wait_status, &failure) && finish_output(&failure.error);
    if (!done)
        report(failure, &arguments.settings, is_parsed);
    arguments_free(&arguments);
    return done ? end_like(wait_status) : (int)failure_status(&failure);
}
