#include "record/launch/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "core/base/array.h"
#include "record/collector/system.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

void ptop_signals_keep_children(struct ptop_signals *out) {
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &out->old_child_action);
}

bool ptop_signals_divert(struct ptop_signals *out, struct ptop_error *err) {
    static const int diverted[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < PTOP_COUNT(diverted); i++)
        sigaddset(&set, diverted[i]);
    out->descriptor = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (out->descriptor < 0)
        return PTOP_FAIL_SYSTEM(err, "create a signalfd");
    /* While these two are blocked, the write that raises them just fails. */
    sigaddset(&set, SIGPIPE);
    sigaddset(&set, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &set, &out->old_mask);
    return true;
}

int ptop_signals_next(const struct ptop_signals *signals, pid_t child, bool *is_shared) {
    struct signalfd_siginfo info;
    while (read(signals->descriptor, &info, sizeof info) == sizeof info) {
        /* A terminal that hangs up tells only the leader of its session. */
        *is_shared =
            info.ssi_code == SI_KERNEL ? info.ssi_signo != SIGHUP : (pid_t)info.ssi_pid == child;
        *is_shared |= signals->terminal_relay && info.ssi_code == SI_USER &&
                      (pid_t)info.ssi_pid == signals->terminal_relay;
        if (info.ssi_signo == SIGUSR2 && signals->wants_save)
            *signals->wants_save = true;
        else if (info.ssi_signo != SIGCHLD)
            return (int)info.ssi_signo;
    }
    return 0;
}

static void leave_terminal(int log) {
    const int nothing = isatty(STDIN_FILENO) ? open("/dev/null", O_RDONLY | O_CLOEXEC) : -1;
    setsid();
    if (nothing >= 0)
        dup2(nothing, STDIN_FILENO);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
}

static _Noreturn void become(int gate, struct ptop_child_setup setup,
                             const struct ptop_signals *signals) {
    if (read(gate, &(char){0}, 1) != 1)
        _exit(EXIT_CANNOT_RUN);
    if (setup.log >= 0)
        leave_terminal(setup.log);
    if (setup.allows_tracer)
        prctl(PR_SET_PTRACER, (unsigned long)getppid());
    sigaction(SIGCHLD, &signals->old_child_action, NULL);
    sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
    execvpe(setup.words[0], setup.words, setup.environment);
    const int cause = errno;
    send(gate, &cause, sizeof cause, MSG_NOSIGNAL);
    _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

bool ptop_child_prepare(struct ptop_child *out, struct ptop_child_setup setup,
                        const struct ptop_signals *signals, struct ptop_error *err) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return PTOP_FAIL_SYSTEM(err, "create a socket");
    *out = (struct ptop_child){.pid = fork(), .gate = ends[0], .has_own_session = setup.log >= 0};
    if (out->pid == 0) {
        close(ends[0]);
        become(ends[1], setup, signals);
    }
    const bool forked = out->pid > 0 || PTOP_FAIL_SYSTEM(err, "start a process");
    close(ends[1]);
    if (!forked)
        ptop_close(&out->gate);
    return forked;
}

int ptop_child_release(struct ptop_child *child) {
    int cause;
    if (send(child->gate, "", 1, MSG_NOSIGNAL) != 1 ||
        recv(child->gate, &cause, sizeof cause, MSG_WAITALL) != sizeof cause)
        cause = 0;
    ptop_close(&child->gate);
    return cause;
}

void ptop_child_cancel(struct ptop_child *child) {
    ptop_close(&child->gate);
    waitpid(child->pid, NULL, 0);
}

void ptop_child_pass_on(struct ptop_child *child, int number, bool is_shared) {
    child->was_told_to_end |= number != SIGUSR1 && number != SIGUSR2;
    if (!child->has_ended && (child->has_own_session || !is_shared))
        kill(child->has_own_session && (is_shared || number == SIGHUP) ? -child->pid : child->pid,
             number);
}

bool ptop_child_reap(struct ptop_child *child) {
    struct rusage usage;
    if (child->has_ended || wait4(child->pid, &child->wait_status, WNOHANG, &usage) != child->pid)
        return child->has_ended;
    child->cpu_time = (int64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * PTOP_NS_PER_S +
                      (int64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * PTOP_NS_PER_US;
    return child->has_ended = true;
}

void ptop_child_attend(struct ptop_child *child, const struct ptop_signals *signals,
                       int descriptor) {
    struct pollfd watched[] = {{.fd = signals->descriptor, .events = POLLIN},
                               {.fd = descriptor, .events = POLLIN}};
    while (!child->has_ended) {
        bool is_shared;
        for (int number; (number = ptop_signals_next(
                              signals, child->has_own_session ? -1 : child->pid, &is_shared)) != 0;)
            ptop_child_pass_on(child, number, is_shared);
        if (ptop_child_reap(child) || watched[1].revents != 0)
            return;
        poll(watched, PTOP_COUNT(watched), -1);
    }
}
