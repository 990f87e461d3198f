#include "tui/terminal/terminal.h"

#include <curses.h>
#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/base/array.h"
#include "core/base/build.h"

/* Last, since it makes macros of words such as "columns". */
#include <term.h>

static const int watched[] = {SIGHUP, SIGTERM, SIGQUIT, SIGINT, SIGTSTP, SIGCONT, SIGWINCH};
static volatile sig_atomic_t arrived[NSIG];

struct terminal {
    FILE *tty;
    SCREEN *screen;
    sigset_t old_mask;
    struct sigaction old_actions[PTOP_COUNT(watched)];
    int last_signal;
};

static void note_signal(int number) {
    arrived[number] = 1;
}

static bool take_signal(int number) {
    const bool came = arrived[number];
    arrived[number] = 0;
    return came;
}

/* Curses leaves alone the signals that already have a handler. */
static void watch_signals(struct terminal *terminal) {
    sigset_t mask;
    sigemptyset(&mask);
    for (size_t i = 0; i < PTOP_COUNT(watched); i++)
        sigaddset(&mask, watched[i]);
    sigprocmask(SIG_BLOCK, &mask, &terminal->old_mask);
    for (size_t i = 0; i < PTOP_COUNT(watched); i++) {
        sigaction(watched[i], NULL, &terminal->old_actions[i]);
        if (terminal->old_actions[i].sa_handler != SIG_IGN)
            sigaction(watched[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    }
}

/* endwin is not safe here, but the process is lost anyway; the alarm ends it if that hangs. */
static void leave_and_crash(int number) {
    alarm(1);
    endwin(); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
    raise(number);
}

/* A sanitizer's handlers stay. */
static void replace_crash_handlers(sighandler_t from, sighandler_t to) {
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    const struct sigaction wanted = {.sa_handler = to, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < PTOP_COUNT(crashes); i++) {
        struct sigaction old;
        if (sigaction(crashes[i], NULL, &old) == 0 && old.sa_handler == from)
            sigaction(crashes[i], &wanted, NULL);
    }
}

static bool refuse_type(const char *type, const char *fault, struct ptop_error *err) {
    return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a TERM that is in this machine's terminfo database",
                     "try TERM=xterm-256color, or print a report with 'ptop tree'",
                     "the terminal type TERM=%s %s", type, fault);
}

/* Looks the type up first, since a newterm that fails leaks. */
static bool start_as(struct terminal *terminal, const char *type, struct ptop_error *err) {
    int status;
    if (setupterm(type, fileno(terminal->tty), &status) != OK)
        return refuse_type(type, "is unknown", err);
    const bool can_move = tigetstr("cup") != NULL;
    del_curterm(cur_term);
    if (!can_move)
        return refuse_type(type, "cannot move its cursor", err);
    terminal->screen = newterm(type, terminal->tty, terminal->tty);
    return terminal->screen || PTOP_NO_MEMORY(err);
}

/* The portable ptop carries the usual descriptions. ncurses takes one as the value of TERMINFO. */
static bool start_as_carried(struct terminal *terminal, const char *type, struct ptop_error *err) {
    char name[64];
    snprintf(name, sizeof name, "terminfo/%s", type);
    const struct build_file *description = build_find_file(name);
    TRY(description);
    const char *own = getenv("TERMINFO");
    setenv("TERMINFO", description->bytes, true);
    const bool is_started = start_as(terminal, type, err);
    if (own)
        setenv("TERMINFO", own, true);
    else
        unsetenv("TERMINFO");
    return is_started;
}

static bool start_curses(struct terminal *terminal, struct ptop_error *err) {
    const char *type = getenv("TERM");
    if (!type || !*type)
        return refuse_type("", "is not set", err);
    /* The terminal knows its size. An exported COLUMNS or LINES may be that of another window. */
    use_env(FALSE);
    use_tioctl(TRUE);
    return start_as(terminal, type, err) || start_as_carried(terminal, type, err);
}

bool terminal_open(struct terminal **out, struct ptop_error *err) {
    *out = NULL;
    FILE *tty = fopen("/dev/tty", "r+e");
    if (!tty)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a controlling terminal",
                         "log in with 'ssh -t', or print a report with 'ptop tree'",
                         "cannot open /dev/tty for keys: %s", strerror(errno));
    struct terminal *terminal;
    if (!PTOP_NEW(terminal, 1, err)) {
        fclose(tty);
        return false;
    }
    terminal->tty = tty;
    setlocale(LC_CTYPE, "");
    watch_signals(terminal);
    if (!start_curses(terminal, err)) {
        terminal_close(terminal);
        return false;
    }
    replace_crash_handlers(SIG_DFL, leave_and_crash);
    *out = terminal;
    return true;
}

FILE *terminal_stream(const struct terminal *terminal) {
    return terminal->tty;
}

static void follow_size(const struct terminal *terminal) {
    struct winsize size;
    if (ioctl(fileno(terminal->tty), TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, TRUE);
}

/* The next refresh takes the terminal back. */
static void suspend(void) {
    endwin();
    struct sigaction ours;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    raise(SIGTSTP);
    sigprocmask(SIG_UNBLOCK, &stop, NULL);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    sigaction(SIGTSTP, &ours, NULL);
}

/* Lets in the signals that came while they were blocked. */
static void collect_signals(const struct terminal *terminal) {
    sigset_t mask;
    sigprocmask(SIG_SETMASK, &terminal->old_mask, &mask);
    sigprocmask(SIG_SETMASK, &mask, NULL);
}

static int take_ending_signal(void) {
    static const int endings[] = {SIGHUP, SIGTERM, SIGQUIT, SIGINT};
    for (size_t i = 0; i < PTOP_COUNT(endings); i++)
        if (take_signal(endings[i]))
            return endings[i];
    return 0;
}

enum terminal_event terminal_wait(struct terminal *terminal, struct alarm alarm) {
    struct pollfd ready[] = {{fileno(terminal->tty), POLLIN, 0}, {alarm.descriptor, POLLIN, 0}};
    const struct timespec timeout = {alarm.timeout_ms / 1000, alarm.timeout_ms % 1000 * 1000000L};
    const bool failed = ppoll(ready, PTOP_COUNT(ready), alarm.timeout_ms < 0 ? NULL : &timeout,
                              &terminal->old_mask) < 0 &&
                        errno != EINTR;
    const struct pollfd keys = ready[0];
    const bool suspended = take_signal(SIGTSTP);
    if (suspended)
        suspend();
    collect_signals(terminal);
    terminal->last_signal = take_ending_signal();
    if (terminal->last_signal)
        return terminal->last_signal == SIGINT ? TERMINAL_INTERRUPTED : TERMINAL_ENDED;
    if (failed || (keys.revents & (POLLHUP | POLLERR | POLLNVAL)))
        return TERMINAL_ENDED;
    const bool continued = take_signal(SIGCONT), resized = take_signal(SIGWINCH);
    if (suspended || continued || resized) {
        follow_size(terminal);
        return TERMINAL_CHANGED;
    }
    return keys.revents ? TERMINAL_INPUT : TERMINAL_WOKEN;
}

int terminal_close(struct terminal *terminal) {
    replace_crash_handlers(leave_and_crash, SIG_DFL);
    if (terminal->screen) {
        endwin();
        delscreen(terminal->screen);
    }
    fclose(terminal->tty);
    for (size_t i = 0; i < PTOP_COUNT(watched); i++)
        sigaction(watched[i], &terminal->old_actions[i], NULL);
    sigprocmask(SIG_SETMASK, &terminal->old_mask, NULL);
    const int last_signal = terminal->last_signal;
    free(terminal);
    return last_signal;
}
