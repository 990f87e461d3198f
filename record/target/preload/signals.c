#include "record/target/preload/signals.h"

#include <errno.h>
#include <sys/auxv.h>

#include "record/target/preload/modules.h"
#include "record/target/preload/pending.h"
#include "record/target/preload/sample.h"
#include "record/target/preload/session.h"
#include "record/target/preload/thread.h"

/* Two copies, so that a handler on another thread never reads half of a change. */
static struct sigaction programs_actions[2];
static atomic_uint programs_action_count;
static bool has_taken_over;

static PER_THREAD volatile sig_atomic_t seems_blocked;
/* What the program set, while ours stands in for it because it is absent or too small. */
static PER_THREAD stack_t programs_stack;

static struct sigaction programs_action(void) {
    return programs_actions[atomic_load(&programs_action_count) % 2];
}

static bool has_handler(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static int set_programs_action(const struct sigaction *action);

static void call_programs_handler(siginfo_t *info, ucontext_t *context) {
    const struct sigaction action = programs_action();
    if (!has_handler(&action))
        return;
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        set_programs_action(&(struct sigaction){.sa_handler = SIG_DFL});
    sigset_t mask;
    sigorset(&mask, &context->uc_sigmask, &action.sa_mask);
    if (!(action.sa_flags & SA_NODEFER))
        sigaddset(&mask, TICK_SIGNAL);
    real()->pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(TICK_SIGNAL, info, context);
    else
        action.sa_handler(TICK_SIGNAL);
}

static void on_signal(int number, siginfo_t *info, void *untyped_context) {
    (void)number;
    ucontext_t *context = untyped_context;
    const int saved_errno = errno;
    const bool is_tick = sample_on_signal(info, context);
    /* Go preempts with this signal, and never sends another while one is unanswered. A pending
     * tick would swallow that one, so Go gets the ticks too. It sets its masks without libc. */
    const bool is_for_go = modules_include_go();
    /* Where the interrupted mask has the signal, a call such as sigsuspend has let it in. */
    const bool is_early =
        !is_tick && !is_for_go && seems_blocked && !sigismember(&context->uc_sigmask, TICK_SIGNAL);
    if (is_early)
        pending_hold_back(info, context);
    else if (!is_tick)
        pending_note_delivery(context);
    errno = saved_errno;
    if (is_for_go || !(is_tick || is_early))
        call_programs_handler(info, context);
}

static int set_programs_action(const struct sigaction *action) {
    /* Ticks interrupt no system call, so SA_RESTART is the program's to choose. */
    const int restart = has_handler(action) ? action->sa_flags & SA_RESTART : SA_RESTART;
    struct sigaction ours = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | restart};
    sigfillset(&ours.sa_mask);
    programs_actions[(atomic_load(&programs_action_count) + 1) % 2] = *action;
    atomic_fetch_add(&programs_action_count, 1);
    return real()->sigaction(TICK_SIGNAL, &ours, NULL);
}

void signals_take_over(void) {
    struct sigaction inherited;
    has_taken_over = real()->sigaction(TICK_SIGNAL, NULL, &inherited) == 0 &&
                     set_programs_action(&inherited) == 0;
}

WRAPPER int sigaction(int sig, const struct sigaction *act, struct sigaction *oact) {
    if (sig != TICK_SIGNAL || !has_taken_over)
        return real()->sigaction(sig, act, oact);
    const struct sigaction before = programs_action();
    int result = 0;
    /* A child of vfork shares our memory, but has actions of its own. */
    if (act)
        result = session_is_ours() ? set_programs_action(act) : real()->sigaction(sig, act, NULL);
    if (oact)
        *oact = before;
    return result;
}

static sighandler_t set_handler(sighandler_t handler, unsigned flags) {
    struct sigaction before;
    const struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags};
    return sigaction(TICK_SIGNAL, &action, &before) == 0 ? before.sa_handler : SIG_ERR;
}

WRAPPER sighandler_t signal(int sig, sighandler_t handler) {
    return sig == TICK_SIGNAL && has_taken_over ? set_handler(handler, SA_RESTART)
                                                : real()->signal(sig, handler);
}

/* What signal() means in a program built as strict ISO C. */
WRAPPER sighandler_t __sysv_signal(int sig, sighandler_t handler) {
    return sig == TICK_SIGNAL && has_taken_over ? set_handler(handler, SA_RESETHAND | SA_NODEFER)
                                                : real()->sysv_signal(sig, handler);
}

bool signals_seem_blocked(void) {
    return seems_blocked;
}

void signals_inherit_blocking(bool seem_blocked) {
    seems_blocked = seem_blocked;
}

static int change_mask(__typeof__(sigprocmask) *change, int how, const sigset_t *set,
                       sigset_t *old) {
    const bool was_blocked = seems_blocked;
    sigset_t passed;
    if (set && has_taken_over) {
        const bool named = sigismember(set, TICK_SIGNAL) == 1;
        const bool blocked = how == SIG_BLOCK     ? was_blocked || named
                             : how == SIG_UNBLOCK ? was_blocked && !named
                             : how == SIG_SETMASK ? named
                                                  : was_blocked;
        passed = *set;
        if (how != SIG_UNBLOCK)
            sigdelset(&passed, TICK_SIGNAL);
        set = &passed;
        /* First, since a signal that was held back comes as soon as the mask changes. */
        if (blocked != was_blocked && session_is_ours())
            seems_blocked = blocked;
    }
    const int result = change(how, set, old);
    pending_note_mask_change();
    if (result == 0 && old && was_blocked)
        sigaddset(old, TICK_SIGNAL);
    return result;
}

WRAPPER int sigprocmask(int how, const sigset_t *set, sigset_t *oset) {
    return change_mask(real()->sigprocmask, how, set, oset);
}

WRAPPER int pthread_sigmask(int how, const sigset_t *newmask, sigset_t *oldmask) {
    return change_mask(real()->pthread_sigmask, how, newmask, oldmask);
}

static bool holds_a_tick(const stack_t *stack) {
    enum { AT_LEAST_FRAME_BYTES = 4096, HANDLER_BYTES = 2048, SIGNAL_FRAME_SIZE_KEY = 51 };
    const int saved_errno = errno;
    const size_t frame = getauxval(SIGNAL_FRAME_SIZE_KEY);
    errno = saved_errno;
    return !(stack->ss_flags & SS_DISABLE) &&
           stack->ss_size >=
               (frame > AT_LEAST_FRAME_BYTES ? frame : AT_LEAST_FRAME_BYTES) + HANDLER_BYTES;
}

static void stand_in_if_needed(const stack_t *ours) {
    stack_t current;
    if (real()->sigaltstack(NULL, &current) == 0 && !holds_a_tick(&current) &&
        real()->sigaltstack(ours, NULL) == 0)
        programs_stack = current;
}

void signals_adopt_thread(const stack_t *stack, sigset_t *mask) {
    stand_in_if_needed(stack);
    seems_blocked = seems_blocked || sigismember(mask, TICK_SIGNAL) == 1;
    sigdelset(mask, TICK_SIGNAL);
}

bool signals_give_up_stack(const stack_t *stack) {
    stack_t current;
    return real()->sigaltstack(NULL, &current) == 0 &&
           (current.ss_sp != stack->ss_sp || real()->sigaltstack(&programs_stack, NULL) == 0);
}

WRAPPER int sigaltstack(const stack_t *ss, stack_t *oss) {
    const stack_t *ours = &this_thread.signal_stack;
    if (!ours->ss_sp)
        return real()->sigaltstack(ss, oss);
    /* No tick may come while a stack that is too small is in place. */
    sigset_t tick, before;
    sigemptyset(&tick);
    sigaddset(&tick, TICK_SIGNAL);
    real()->pthread_sigmask(SIG_BLOCK, &tick, &before);
    const int result = real()->sigaltstack(ss, oss), saved_errno = errno;
    if (result == 0 && oss && oss->ss_sp == ours->ss_sp)
        *oss = programs_stack;
    if (result == 0 && ss && session_is_ours())
        stand_in_if_needed(ours);
    real()->pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = saved_errno;
    return result;
}
