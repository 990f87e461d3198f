#include "record/target/preload/signals/signals.h"

#include <errno.h>

#include "record/target/gate.h"
#include "record/target/preload/machine.h"
#include "record/target/preload/modules.h"
#include "record/target/preload/sample.h"
#include "record/target/preload/session.h"
#include "record/target/preload/signals/masks.h"
#include "record/target/preload/signals/pending.h"
#include "record/target/preload/signals/signal_stack.h"
#include "record/target/preload/thread.h"

/* An action as the program set it. A whole sigset_t is too large to keep for every signal. */
struct action {
    sighandler_t handler;
    int flags;
    uint64_t mask;
};

/* Two copies, so that a handler on another thread never reads half of a change. */
static struct {
    struct action copies[2];
    atomic_uint count;
} actions[NSIG];
static atomic_bool has_taken_over;
static _Atomic uint64_t early_signals; /* whose actions were set before that */

static uint64_t bit_of(int number) {
    return UINT64_C(1) << (number - 1);
}

static struct action programs_action(int number) {
    return actions[number].copies[atomic_load(&actions[number].count) % 2];
}

static void keep_action(int number, const struct sigaction *action) {
    actions[number].copies[(atomic_load(&actions[number].count) + 1) % 2] =
        (struct action){action->sa_handler, action->sa_flags, machine_mask(&action->sa_mask)};
    atomic_fetch_add(&actions[number].count, 1);
}

static struct sigaction as_sigaction(struct action action) {
    struct sigaction whole = {.sa_handler = action.handler, .sa_flags = action.flags};
    machine_set_mask(&whole.sa_mask, action.mask);
    return whole;
}

static bool is_function(sighandler_t handler) {
    return handler != SIG_DFL && handler != SIG_IGN;
}

/* Go asks the kernel for the alternate stack, and insists that its handlers run there. In a library
 * that is loaded late, it is known by its action for the tick's signal. */
static bool handlers_need_our_stack(void) {
    const struct action action = programs_action(TICK_SIGNAL);
    return modules_include_go() || (action.flags & SA_ONSTACK && action.mask & bit_of(SIGSEGV));
}

/* Starts the program's handler as the kernel would have: on the right stack, with the right mask,
 * and with no frame of ours below it. */
static inline __attribute__((always_inline)) void
enter_handler(int number, struct action action, siginfo_t *info, ucontext_t *context) {
    /* Code that asked the kernel for the action may call us as a function. */
    if (!machine_is_entered_by_kernel(context)) {
        as_sigaction(action).sa_sigaction(number, info, context);
        return;
    }
    sigset_t mask = as_sigaction(action).sa_mask;
    masks_open(&mask);
    const uint64_t blocked = machine_mask(&mask) | machine_mask(&context->uc_sigmask) |
                             (action.flags & SA_NODEFER ? 0 : bit_of(number));
    if (!handlers_need_our_stack())
        signal_stack_move_frame(action.flags & SA_ONSTACK, &info, &context);
    machine_enter_handler(action.handler, number, info, context, has_taken_over ? &blocked : NULL);
}

static void on_alternate_stack(int number, siginfo_t *info, void *context) {
    const struct action action = programs_action(number);
    if (is_function(action.handler))
        enter_handler(number, action, info, context);
}

static int install(int number, const struct sigaction *action);

/* Returns whether the program's handler is to get the signal. */
static bool sort_signal(const siginfo_t *info, ucontext_t *context) {
    /* Go preempts with this signal, and never sends another while one is unanswered. A pending
     * tick would swallow that one, so Go gets the ticks too. It sets its masks without libc. */
    const bool is_for_go = modules_include_go();
    if (!gate_enter())
        return is_for_go || ticks_clock(&this_thread.ticks, info) == TICK_NONE;
    const bool is_tick = sample_on_signal(info, context);
    /* Where the interrupted mask has the signal, a call such as sigsuspend has let it in. */
    const bool is_early = !is_tick && !is_for_go && masks_seem_to_block(&context->uc_sigmask) &&
                          !sigismember(&context->uc_sigmask, TICK_SIGNAL);
    if (is_tick)
        thread_after_tick(info);
    else if (is_early)
        pending_hold_back(info, context);
    else
        pending_note_delivery(context);
    gate_leave();
    return is_for_go || !(is_tick || is_early);
}

static void on_tick_signal(int number, siginfo_t *info, void *context) {
    const int saved_errno = errno;
    const struct action action = programs_action(number);
    const bool is_handled = sort_signal(info, context) && is_function(action.handler);
    if (is_handled && (unsigned)action.flags & SA_RESETHAND)
        install(number, &(struct sigaction){.sa_handler = SIG_DFL});
    errno = saved_errno;
    if (is_handled)
        enter_handler(number, action, info, context);
}

static bool is_stand_in(sighandler_t handler) {
    const struct sigaction action = {.sa_handler = handler};
    return action.sa_sigaction == on_tick_signal || action.sa_sigaction == on_alternate_stack;
}

static bool wants_alternate_stack(const struct sigaction *action) {
    return is_function(action->sa_handler) && action->sa_flags & SA_ONSTACK;
}

static int install(int number, const struct sigaction *action) {
    struct sigaction ours = *action;
    if (number == TICK_SIGNAL && has_taken_over) {
        /* Ticks interrupt no system call, so SA_RESTART is the program's to choose. */
        ours.sa_flags =
            SA_SIGINFO | SA_ONSTACK |
            (is_function(action->sa_handler) ? action->sa_flags & SA_RESTART : SA_RESTART);
        ours.sa_sigaction = on_tick_signal;
    } else if (wants_alternate_stack(action)) {
        ours.sa_flags |= SA_SIGINFO;
        ours.sa_sigaction = on_alternate_stack;
    }
    /* No signal may come while a frame is moved. Under a filter, that protection costs a system
     * call too many, and a second signal runs on our stack. */
    if (is_stand_in(ours.sa_handler) && has_taken_over)
        sigfillset(&ours.sa_mask);
    else
        masks_open(&ours.sa_mask);
    keep_action(number, action);
    return real()->sigaction(number, &ours, NULL);
}

/* Turns what the kernel has into what the program set. */
static void translate(int number, struct sigaction *action) {
    const struct action kept = programs_action(number);
    const int own_flags = SA_SIGINFO | (number == TICK_SIGNAL ? ~MACHINE_RESTORER_FLAG : 0);
    if (is_stand_in(action->sa_handler)) {
        action->sa_handler = kept.handler;
        action->sa_flags = (action->sa_flags & ~own_flags) | (kept.flags & own_flags);
        machine_set_mask(&action->sa_mask, kept.mask & ~(bit_of(SIGKILL) | bit_of(SIGSTOP)));
    } else if (action->sa_handler == kept.handler && kept.mask & bit_of(TICK_SIGNAL) &&
               sigismember(&action->sa_mask, MARKER_SIGNAL)) {
        sigaddset(&action->sa_mask, TICK_SIGNAL);
    }
}

static void reinstall(int number) {
    struct sigaction action;
    if (real()->sigaction(number, NULL, &action) != 0)
        return;
    translate(number, &action);
    install(number, &action);
}

void signals_take_over(void) {
    has_taken_over = true;
    masks_take_over();
    for (int number = 1; number < NSIG; number++)
        if (number == TICK_SIGNAL || early_signals & bit_of(number))
            reinstall(number);
}

void signals_give_back(void) {
    /* Ignoring it discards the ticks that are pending, on every thread. */
    const struct sigaction action = as_sigaction(programs_action(TICK_SIGNAL));
    if (!this_thread.ticks.is_paused)
        real()->sigaction(TICK_SIGNAL, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    has_taken_over = false;
    masks_give_back();
    install(TICK_SIGNAL, &action);
    for (int number = 1; number < NSIG; number++)
        if (is_function(programs_action(number).handler))
            reinstall(number);
}

struct exec_signals signals_before_exec(void) {
    struct exec_signals changed = {0};
    if (!has_taken_over || !gate_enter())
        return changed;
    const int saved_errno = errno;
    struct sigaction current;
    changed.is_blocked = masks_block_for_exec();
    changed.is_ignored =
        programs_action(TICK_SIGNAL).handler == SIG_IGN &&
        real()->sigaction(TICK_SIGNAL, NULL, &current) == 0 && is_stand_in(current.sa_handler) &&
        real()->sigaction(TICK_SIGNAL, &(struct sigaction){.sa_handler = SIG_IGN}, NULL) == 0;
    errno = saved_errno;
    gate_leave();
    return changed;
}

void signals_after_exec(struct exec_signals changed) {
    if (!(changed.is_blocked || changed.is_ignored) || !gate_enter())
        return;
    const int saved_errno = errno;
    const struct sigaction action = as_sigaction(programs_action(TICK_SIGNAL));
    if (changed.is_ignored)
        install(TICK_SIGNAL, &action);
    if (changed.is_blocked)
        masks_unblock_after_exec();
    errno = saved_errno;
    gate_leave();
}

WRAPPER int sigaction(int sig, const struct sigaction *act, struct sigaction *oact) {
    struct sigaction before;
    if (real()->sigaction(sig, NULL, &before) != 0)
        return -1;
    translate(sig, &before);
    if (act && !session.arena)
        early_signals |= bit_of(sig);
    /* A child of vfork shares our memory, but has actions of its own. Under a filter it cannot be
     * told apart; but it only resets handlers, and that need not be kept. */
    const bool is_kept =
        act && !is_stand_in(act->sa_handler) &&
        (gate_is_closed() ? session.arena && is_function(act->sa_handler) : session_is_ours());
    const int result = is_kept ? install(sig, act) : act ? real()->sigaction(sig, act, NULL) : 0;
    if (result == 0 && oact)
        *oact = before;
    return result;
}

static sighandler_t set_handler(__typeof__(signal) *set, int number, sighandler_t handler,
                                unsigned flags) {
    struct sigaction before;
    const struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags};
    if (number == TICK_SIGNAL && has_taken_over)
        return sigaction(number, &action, &before) == 0 ? before.sa_handler : SIG_ERR;
    const sighandler_t replaced = set(number, handler);
    return is_stand_in(replaced) ? programs_action(number).handler : replaced;
}

WRAPPER sighandler_t signal(int sig, sighandler_t handler) {
    return set_handler(real()->signal, sig, handler, SA_RESTART);
}

/* What signal() means in a program built as strict ISO C. */
WRAPPER sighandler_t __sysv_signal(int sig, sighandler_t handler) {
    return set_handler(real()->sysv_signal, sig, handler, SA_RESETHAND | SA_NODEFER);
}
