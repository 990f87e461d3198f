#include "importers/io/ssh/ssh_process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/array.h"

enum { MOST_WORDS = 24, NOT_RUN = 127, STEP_MS = 5, LEAVING_MS = 200 };
enum { OURS, THEIRS };

/* The options undo what a config may set up for logging in, as scp does. */
static void list_words(const struct ptop_ssh_address *address, const char *command,
                       const char **word) {
    static const char *const fixed[] = {"ssh",
                                        "-T",
                                        "-x",
                                        "-a",
                                        "-oClearAllForwardings=yes",
                                        "-oPermitLocalCommand=no",
                                        "-oRemoteCommand=none"};
    for (size_t i = 0; i < PTOP_COUNT(fixed); i++)
        *word++ = fixed[i];
    if (address->user.len) {
        *word++ = "-l";
        *word++ = address->user.at;
    }
    if (address->port.len) {
        *word++ = "-p";
        *word++ = address->port.at;
    }
    *word++ = "--";
    *word++ = address->host.at;
    *word++ = command;
    *word = NULL;
}

/* ssh stays in the foreground, to ask for passwords. But Ctrl-C is meant for ptop, where it may
 * only give up a line that is being typed. */
static _Noreturn void become_ssh(const char *const *words, const int *streams, pid_t parent) {
    sigset_t typed;
    sigemptyset(&typed);
    sigaddset(&typed, SIGINT);
    sigaddset(&typed, SIGQUIT);
    sigprocmask(SIG_SETMASK, &typed, NULL);
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    signal(SIGTERM, SIG_DFL);
    /* Without a terminal ssh cannot ask, and a signal to ptop's whole group need not end it. */
    if (open("/dev/tty", O_RDONLY | O_CLOEXEC) < 0)
        setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(NOT_RUN);
    /* Where ptop's own were closed, one of these may have the number of another. */
    int moved[STDERR_FILENO + 1];
    for (int i = 0; i <= STDERR_FILENO; i++)
        moved[i] = fcntl(streams[i], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    for (int i = 0; i <= STDERR_FILENO; i++)
        dup2(moved[i], i);
    execvp(words[0], (char *const *)words);
    dprintf(STDERR_FILENO, "cannot run ssh: %s\n", strerror(errno));
    _exit(NOT_RUN);
}

static void close_if_open(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

bool ptop_ssh_start(const struct ptop_ssh_address *address, const char *command,
                    struct ptop_ssh_process *out, struct ptop_error *err) {
    const char *words[MOST_WORDS];
    list_words(address, command, words);
    int input[] = {-1, -1}, output[] = {-1, -1}, messages[] = {-1, -1};
    const pid_t parent = getpid();
    const pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) == 0 &&
                              pipe2(output, O_CLOEXEC) == 0 && pipe2(messages, O_CLOEXEC) == 0
                          ? fork()
                          : -1;
    const int fault = errno;
    int theirs[] = {input[THEIRS], output[THEIRS], messages[THEIRS]};
    if (pid == 0)
        become_ssh(words, theirs, parent);
    for (size_t i = 0; i < PTOP_COUNT(theirs); i++)
        close_if_open(&theirs[i]);
    *out =
        (struct ptop_ssh_process){PTOP_MAX(pid, 0), input[OURS], output[OURS], messages[OURS], 0};
    return pid > 0 || PTOP_FAIL(err, PTOP_E_READ, "room for another process",
                                "Raise the limits that ulimit -a lists.", "cannot run ssh: %s",
                                strerror(fault));
}

static bool leaves_within(struct ptop_ssh_process *process, int patience_ms) {
    for (int waited = 0; waitpid(process->pid, &process->wait_status, WNOHANG) == 0;
         waited += STEP_MS) {
        TRY(waited < patience_ms);
        poll(NULL, 0, STEP_MS);
    }
    return true;
}

void ptop_ssh_await(struct ptop_ssh_process *process, int patience_ms) {
    close_if_open(&process->input);
    if (process->pid && !leaves_within(process, patience_ms)) {
        kill(process->pid, SIGTERM);
        if (!leaves_within(process, LEAVING_MS)) {
            kill(process->pid, SIGKILL);
            waitpid(process->pid, &process->wait_status, 0);
        }
    }
    process->pid = 0;
}

void ptop_ssh_end(struct ptop_ssh_process *process) {
    close_if_open(&process->output);
    ptop_ssh_await(process, LEAVING_MS);
    close_if_open(&process->messages);
}
