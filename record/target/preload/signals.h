/* record/target/preload/signals.h: sharing the tick's signal and the alternate stack with the
 * program. The signal stays ours and unblocked; the program sees the action, mask and stack that it
 * set. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_SIGNALS_H
#define PTOP_RECORD_TARGET_PRELOAD_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

void signals_take_over(void);

/* Whether the program believes that this thread blocks the signal, and the same for its child. */
bool signals_seem_blocked(void);
void signals_inherit_blocking(bool seem_blocked);

/* Installs the stack, unless the thread has a fit one, and opens the signal in `mask`. */
void signals_adopt_thread(const stack_t *stack, sigset_t *mask);
/* False when the stack is still in use. */
bool signals_give_up_stack(const stack_t *stack);

#endif
