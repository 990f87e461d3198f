#include "record/target/preload/signals/pending.h"

#include <errno.h>
#include <sys/syscall.h>

#include "record/target/gate.h"
#include "record/target/preload/signals/masks.h"
#include "record/target/preload/thread.h"

static bool take_waiting_signal(siginfo_t *out) {
    enum { KERNEL_SET_BYTES = 8 };
    const struct timespec at_once = {0};
    sigset_t tick;
    sigemptyset(&tick);
    sigaddset(&tick, TICK_SIGNAL);
    /* libc's call is a cancellation point, and rewrites SI_TKILL. */
    return syscall(SYS_rt_sigtimedwait, &tick, out, &at_once, KERNEL_SET_BYTES) == TICK_SIGNAL;
}

static void send_again(const siginfo_t *info) {
    if (info->si_code == SI_TKILL)
        syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), TICK_SIGNAL, info);
    else if (syscall(SYS_rt_sigqueueinfo, gettid(), TICK_SIGNAL, info) != 0)
        kill(getpid(), TICK_SIGNAL);
}

void pending_hold_back(const siginfo_t *info, ucontext_t *context) {
    enum { MOST_HELD = 3 }; /* this one, the thread's next and the process's next */
    siginfo_t held[MOST_HELD] = {*info};
    size_t count = 1;
    sigaddset(&context->uc_sigmask, TICK_SIGNAL);
    thread_pause_ticks();
    while (count < MOST_HELD && take_waiting_signal(&held[count]))
        if (ticks_clock(&this_thread.ticks, &held[count]) == TICK_NONE)
            count++;
    for (size_t i = 0; i < count; i++)
        send_again(&held[i]);
}

void pending_note_delivery(ucontext_t *context) {
    if (thread_resume_ticks())
        sigdelset(&context->uc_sigmask, TICK_SIGNAL);
}

void pending_note_mask_change(void) {
    if (!this_thread.ticks.is_paused || !gate_enter())
        return;
    const int saved_errno = errno;
    const sigset_t before = masks_block_all();
    if (!sigismember(&before, TICK_SIGNAL))
        thread_resume_ticks();
    masks_restore(&before);
    errno = saved_errno;
    gate_leave();
}
