/* record/target/preload/signals/signals.h: sharing signal actions with the program.
 * The tick's signal stays ours, and the program sees the actions that it set. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_SIGNALS_SIGNALS_H
#define PTOP_RECORD_TARGET_PRELOAD_SIGNALS_SIGNALS_H

#include <stdbool.h>

void signals_take_over(void);
/* For good, once no thread has ticks. */
void signals_give_back(void);

/* A new program inherits a signal that is blocked or ignored. So around any call that starts one,
 * the tick's signal is as the program believes it to be. Both keep errno, and work after vfork. */
struct exec_signals {
    bool is_blocked, is_ignored;
};
struct exec_signals signals_before_exec(void);
void signals_after_exec(struct exec_signals changed);

#endif
