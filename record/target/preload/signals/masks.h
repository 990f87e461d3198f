/* record/target/preload/signals/masks.h: sharing the signal mask with the program.
 * The tick's signal stays unblocked, and the program sees the masks that it set.
 *
 * The kernel and libc change masks behind our back, for handlers, siglongjmp and coroutines. So
 * where a mask blocks everything, another signal's bit in the real mask stands for the tick's: the
 * marker, a signal that nothing sends. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_SIGNALS_MASKS_H
#define PTOP_RECORD_TARGET_PRELOAD_SIGNALS_MASKS_H

#include <signal.h>
#include <stdbool.h>

#define MARKER_SIGNAL SIGSTKFLT

/* Around work that no handler may interrupt. pthread_sigmask would unblock libc's own signals, and
 * a thread of librt that waits for one of them would then miss it. */
sigset_t masks_block_all(void);
void masks_restore(const sigset_t *mask);

/* From the first to the second, the signal is kept open. */
void masks_take_over(void);
void masks_give_back(void);

/* Whether the program believes that the signal is blocked, where the real mask is this one. */
bool masks_seem_to_block(const sigset_t *mask);
/* The same for the calling thread now, and for handing that to a new thread. */
bool masks_seem_blocked(void);
void masks_inherit_blocking(bool seem_blocked);
/* Opens the signal in the mask that the thread is about to set. */
void masks_adopt_thread(sigset_t *mask);

/* For a mask that the kernel or libc will set later. Returns whether it opened the signal. */
bool masks_open(sigset_t *mask);

/* Around an exec, which inherits the real mask. The first returns whether to call the second. */
bool masks_block_for_exec(void);
void masks_unblock_after_exec(void);

#endif
