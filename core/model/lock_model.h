/* core/model/lock_model.h: how locks are represented in a profile, using only spans and markers.
 *
 * The stack of each span ends in the function that was called, and then in the lock: a function
 * whose library is its kind, at a location whose address is the lock's. A marker over a span of the
 * same thread says more about it. Files hold these names, so they stay. */
#ifndef PTOP_CORE_MODEL_LOCK_MODEL_H
#define PTOP_CORE_MODEL_LOCK_MODEL_H

#define PTOP_LOCK_WAIT_MEASURE "lock-wait"
/* On the thread that had the lock: the time for which any other was waiting. The call is the one
 * that took the lock or, where that is not known, the one that let it go. */
#define PTOP_LOCK_HELD_MEASURE "lock-held"

/* A span whose end this marker covers ends before the wait did. A recorder writes a long wait as
 * a run of such spans, which the reader joins (core/model/lock_waits.h). The field is the holder's
 * thread id, where that is known. */
#define PTOP_STILL_WAITING_MARKER "Still waiting for a lock"
#define PTOP_HOLDER_FIELD "holder"

/* The span stands for this number of short waits, and has the lock and the stack of one of them. */
#define PTOP_POOLED_WAITS_MARKER "Short lock waits"
#define PTOP_POOLED_COUNT_FIELD "count"

/* How the name of a lock without a symbol starts. The rest is a place where it is taken. */
#define PTOP_NAMELESS_LOCK "lock in "

#endif
