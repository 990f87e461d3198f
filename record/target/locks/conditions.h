/* record/target/locks/conditions.h: the wait to get a mutex back after a condition variable.
 *
 * libc does that within the call, so it cannot be timed directly. Instead each signal is noted, and
 * the wait is the time for which others held the mutex after it. */
#ifndef PTOP_RECORD_TARGET_LOCKS_CONDITIONS_H
#define PTOP_RECORD_TARGET_LOCKS_CONDITIONS_H

#include "record/target/locks/contention.h"

/* Makes the call, and gives its result. The attempt's lock is the mutex; its clock matters only to
 * pthread_cond_clockwait. */
int condition_wait(pthread_cond_t *cond, const struct attempt *attempt);
/* Call it before libc wakes up to this many sleepers. */
void condition_note_wake(const pthread_cond_t *cond, uint32_t most);
void conditions_forget_threads(void);

#endif
