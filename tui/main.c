#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>

#include "tui/commands/cli/arguments.h"
#include "tui/commands/cli/help.h"
#include "tui/commands/cli/run.h"

static bool obey(const struct arguments *arguments, struct failure *failure) {
    if (arguments->settings.wants_help)
        help_print(stdout, arguments->command);
    else if (arguments->settings.wants_version)
        puts("ptop " PTOP_VERSION);
    else
        return run_command(arguments->command, &arguments->settings, failure);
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
    return PTOP_FAIL(err, PTOP_E_WRITE, "a standard output that takes the whole result",
                     "Free some space, or send the output elsewhere.",
                     "cannot write the output: %s", strerror(cause));
}

int main(int argc, char **argv) {
    /* Only the character set: numbers must read the same everywhere. */
    setlocale(LC_CTYPE, "");
    setvbuf(stderr, NULL, _IOLBF, 0);

    struct arguments arguments;
    struct failure failure = {0};
    const bool done =
        arguments_parse(argv + (argc > 0), isatty(STDIN_FILENO), &arguments, &failure.error) &&
        obey(&arguments, &failure) && finish_output(&failure.error);
    if (!done)
        failure_print(stderr, &failure, arguments.settings.json);
    arguments_free(&arguments);
    return (int)(done ? EXIT_DONE : failure_status(&failure));
}
