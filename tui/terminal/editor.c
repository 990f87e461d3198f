#include "tui/terminal/editor.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/text.h"

enum { NOT_RUN = 127 };

static const char *chosen_editor(void) {
    const char *visual = getenv("VISUAL"), *editor = getenv("EDITOR");
    return visual && *visual ? visual : editor && *editor ? editor : NULL;
}

/* The variable is the user's own shell text. The path is only ever an argument. */
static _Noreturn void become_editor(const char *script, const char *place, const char *path) {
    /* Standard input may be the pipe that the capture came through. */
    const int tty = open("/dev/tty", O_RDWR);
    for (int stream = STDIN_FILENO; tty >= 0 && stream <= STDERR_FILENO; stream++)
        dup2(tty, stream);
    if (tty > STDERR_FILENO)
        close(tty);
    sigset_t none;
    sigemptyset(&none);
    signal(SIGPIPE, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execl("/bin/sh", "sh", "-c", script, "sh", place, path, (char *)NULL);
    _exit(NOT_RUN);
}

/* When the editor is suspended so are we, or the shell would never get the terminal. */
static int wait_for(pid_t editor) {
    for (int status = 0;;) {
        if (waitpid(editor, &status, WUNTRACED) < 0) {
            if (errno != EINTR)
                return 0;
        } else if (WIFSTOPPED(status)) {
            raise(SIGSTOP);
            kill(editor, SIGCONT);
        } else {
            return status;
        }
    }
}

/* The viewer keeps these blocked; those typed in the meantime were meant for the editor. */
static void forget_typed_signals(void) {
    sigset_t typed;
    sigemptyset(&typed);
    sigaddset(&typed, SIGINT);
    sigaddset(&typed, SIGQUIT);
    sigaddset(&typed, SIGTSTP);
    while (sigtimedwait(&typed, NULL, &(struct timespec){0}) > 0) {
    }
}

bool editor_run(const char *path, uint32_t line, struct ptop_error *err) {
    const char *editor = chosen_editor();
    if (!editor)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "", "", "no editor is named: set VISUAL or EDITOR");
    struct ptop_buffer script = {0};
    TRY(ptop_buffer_printf(&script, err, "%s \"$@\"", editor));
    char place[16];
    snprintf(place, sizeof place, "+%u", line);
    endwin();
    const pid_t child = fork();
    if (child == 0)
        become_editor(script.at, place, path);
    const int fault = errno;
    ptop_buffer_free(&script);
    if (child < 0)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "", "", "cannot run %s: %s", editor,
                         strerror(fault));
    const int status = wait_for(child);
    forget_typed_signals();
    if (WIFSIGNALED(status))
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "", "", "the editor, %s, was ended by signal %d",
                         editor, WTERMSIG(status));
    if (WEXITSTATUS(status) == NOT_RUN)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "", "", "the editor, %s, was not found", editor);
    return WEXITSTATUS(status) == 0 ||
           PTOP_FAIL(err, PTOP_E_ARGUMENTS, "", "", "the editor, %s, ended with status %d", editor,
                     WEXITSTATUS(status));
}
