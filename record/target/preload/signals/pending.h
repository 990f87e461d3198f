/* record/target/preload/signals/pending.h: keeping the program's own signal pending while it
 * believes it blocked.
 *
 * For that the signal must be blocked after all. A tick would then wait beside it, to end a
 * sigsuspend, come out of a sigwait or swallow a raise; so the thread has no ticks meanwhile. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_SIGNALS_PENDING_H
#define PTOP_RECORD_TARGET_PRELOAD_SIGNALS_PENDING_H

#include <signal.h>
#include <ucontext.h>

/* These two are for the handler, which runs with every signal blocked. */
void pending_hold_back(const siginfo_t *info, ucontext_t *context);
void pending_note_delivery(ucontext_t *context);

void pending_note_mask_change(void);

#endif
