/* record/target/preload/signals/signal_stack.h: sharing the alternate signal stack with the
 * program. Ours stays installed, so a tick needs no room on any stack of the program's. The program
 * sees the one that it set, and its handlers run where they would have run alone. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_SIGNALS_SIGNAL_STACK_H
#define PTOP_RECORD_TARGET_PRELOAD_SIGNALS_SIGNAL_STACK_H

#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

void signal_stack_install(const stack_t *ours);
/* False when the stack is still in use. */
bool signal_stack_give_up(const stack_t *ours);

/* If the kernel has put this signal frame on our stack, copies it to where it belongs, and updates
 * both pointers. Call with signals blocked. Makes no system call. */
void signal_stack_move_frame(bool wants_alternate, siginfo_t **info, ucontext_t **context);

#endif
