#include "record/target/preload/signals/masks.h"

#include <ucontext.h>

#include "record/target/gate.h"
#include "record/target/preload/session.h"
#include "record/target/preload/signals/pending.h"
#include "record/target/preload/thread.h"

static atomic_bool has_taken_over, has_opened_a_mask;

enum belief { BELIEF_UNSTATED, BELIEF_OPEN, BELIEF_BLOCKED };
/* What the program last said of the signal, by whether the marker was blocked then. */
static PER_THREAD volatile sig_atomic_t beliefs[2];
/* A child of vfork that has set a mask. It has no ticks, so its real mask is the program's. */
static PER_THREAD pid_t child_with_true_mask;

static bool has(const sigset_t *mask, int number) {
    return sigismember(mask, number) == 1;
}

static bool is_blocked_by(const volatile sig_atomic_t stated[2], const sigset_t *mask) {
    if (has(mask, TICK_SIGNAL))
        return true;
    if (has(mask, MARKER_SIGNAL) && stated[true] != BELIEF_UNSTATED)
        return stated[true] == BELIEF_BLOCKED;
    /* A marker that the program did not block itself came with a handler or a coroutine. */
    return stated[false] == BELIEF_BLOCKED || (has(mask, MARKER_SIGNAL) && has_opened_a_mask);
}

static void believe(bool has_marker, bool is_blocked) {
    beliefs[has_marker] = is_blocked ? BELIEF_BLOCKED : BELIEF_OPEN;
    if (!has_marker && beliefs[true] == BELIEF_OPEN)
        beliefs[true] = BELIEF_UNSTATED;
}

bool masks_seem_to_block(const sigset_t *mask) {
    return is_blocked_by(beliefs, mask);
}

static sigset_t real_mask(void) {
    sigset_t mask;
    sigemptyset(&mask);
    real()->pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return mask;
}

bool masks_seem_blocked(void) {
    const sigset_t mask = real_mask();
    return masks_seem_to_block(&mask);
}

void masks_inherit_blocking(bool seem_blocked) {
    const sigset_t mask = real_mask();
    believe(has(&mask, MARKER_SIGNAL), seem_blocked);
}

void masks_adopt_thread(sigset_t *mask) {
    believe(has(mask, MARKER_SIGNAL), masks_seem_to_block(mask));
    sigdelset(mask, TICK_SIGNAL);
}

bool masks_open(sigset_t *mask) {
    if (!has_taken_over || !has(mask, TICK_SIGNAL) || !has(mask, MARKER_SIGNAL))
        return false;
    has_opened_a_mask = true;
    sigdelset(mask, TICK_SIGNAL);
    return true;
}

static void change_tick(int how) {
    sigset_t tick;
    sigemptyset(&tick);
    sigaddset(&tick, TICK_SIGNAL);
    real()->pthread_sigmask(how, &tick, NULL);
}

sigset_t masks_block_all(void) {
    sigset_t all, before;
    sigfillset(&all);
    real()->pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

void masks_restore(const sigset_t *mask) {
    real()->syscall(SYS_rt_sigprocmask, SIG_SETMASK, mask, NULL, sizeof(uint64_t));
}

void masks_take_over(void) {
    has_taken_over = true;
}

void masks_give_back(void) {
    has_taken_over = false;
    if (masks_seem_blocked())
        change_tick(SIG_BLOCK);
}

bool masks_block_for_exec(void) {
    if (!has_taken_over)
        return false;
    const sigset_t mask = real_mask();
    if (has(&mask, TICK_SIGNAL) || !masks_seem_to_block(&mask) || child_with_true_mask == getpid())
        return false;
    /* A tick that was left pending would pass for a signal in the new program. */
    masks_block_all();
    thread_pause_ticks();
    masks_restore(&mask);
    change_tick(SIG_BLOCK);
    return true;
}

void masks_unblock_after_exec(void) {
    change_tick(SIG_UNBLOCK);
    pending_note_mask_change();
}

/* Returns whether the signal is to be kept open. */
static bool note_change(int how, const sigset_t *set) {
    bool has_marker = has(set, MARKER_SIGNAL), is_blocked = has(set, TICK_SIGNAL);
    if (how != SIG_SETMASK) {
        if ((how != SIG_BLOCK && how != SIG_UNBLOCK) || !(has_marker || is_blocked))
            return true;
        const sigset_t now = has_marker && is_blocked ? *set : real_mask();
        has_marker = has_marker ? how == SIG_BLOCK : has(&now, MARKER_SIGNAL);
        is_blocked = is_blocked ? how == SIG_BLOCK : masks_seem_to_block(&now);
    }
    const bool is_news = beliefs[has_marker] != (is_blocked ? BELIEF_BLOCKED : BELIEF_OPEN) ||
                         (!has_marker && beliefs[true] == BELIEF_OPEN);
    if (is_news && !session_is_ours() && gate_enter()) {
        child_with_true_mask = getpid();
        gate_leave();
        return false;
    }
    believe(has_marker, is_blocked);
    return true;
}

static int change_mask(__typeof__(sigprocmask) *change, int how, const sigset_t *set,
                       sigset_t *old) {
    const sig_atomic_t before[2] = {beliefs[false], beliefs[true]};
    sigset_t passed;
    /* First, since a signal that was held back comes as soon as the mask changes. */
    if (set && session.arena && note_change(how, set) && has_taken_over && how != SIG_UNBLOCK) {
        passed = *set;
        sigdelset(&passed, TICK_SIGNAL);
        set = &passed;
    }
    const int result = change(how, set, old);
    pending_note_mask_change();
    if (result == 0 && old && is_blocked_by(before, old))
        sigaddset(old, TICK_SIGNAL);
    return result;
}

WRAPPER int sigprocmask(int how, const sigset_t *set, sigset_t *oset) {
    return change_mask(real()->sigprocmask, how, set, oset);
}

WRAPPER int pthread_sigmask(int how, const sigset_t *newmask, sigset_t *oldmask) {
    return change_mask(real()->pthread_sigmask, how, newmask, oldmask);
}

/* In place: libc reads the context after it has left this stack, which rules out a copy here. */
WRAPPER int setcontext(const ucontext_t *ucp) {
    masks_open((sigset_t *)(uintptr_t)&ucp->uc_sigmask);
    return real()->setcontext(ucp);
}

WRAPPER int swapcontext(ucontext_t *oucp, const ucontext_t *ucp) {
    masks_open((sigset_t *)(uintptr_t)&ucp->uc_sigmask);
    return real()->swapcontext(oucp, ucp);
}
