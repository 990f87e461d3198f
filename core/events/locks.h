/* core/events/locks.h: the waits of core/model/lock_model.h, added up by lock. */
#ifndef PTOP_CORE_EVENTS_LOCKS_H
#define PTOP_CORE_EVENTS_LOCKS_H

#include "core/query/scope.h"

/* Times are clipped to the range. Short waits that were recorded as one sum count as their mean. */
struct ptop_wait_figures {
    uint64_t count;
    int64_t total, longest;
};

enum ptop_lock_role {
    PTOP_LOCK_UNFINISHED, /* one wait that has no end; it is among the waiters too */
    PTOP_LOCK_WAITER,
    PTOP_LOCK_HOLDER, /* only its total means anything */
    PTOP_LOCK_ROLES,
};

/* One thread at one stack, which ends in the call and the lock. */
struct ptop_lock_party {
    ptop_thread_id thread;
    ptop_stack_id stack;
    struct ptop_wait_figures figures;
    enum ptop_lock_role role;
    uint32_t lock; /* a row of the locks, before they are sorted */

    /* Of an unfinished wait. */
    ptop_thread_id holder;      /* or PTOP_NO_ROW */
    ptop_stack_id holder_stack; /* of the holder's own unfinished wait, or none */
    bool is_deadlock;           /* the holders lead round in a circle */
};

/* The parties of one lock and role at one line of the program, whatever their threads and callers.
 * Each unfinished wait is a site of its own. */
struct ptop_lock_site {
    uint32_t party; /* the row of the one with the largest total */
    struct ptop_wait_figures figures;
    uint32_t thread_count;
    uint32_t shared_callers; /* how many of the callers that ptop_lock_caller gives are the same in
                                all */
};

struct ptop_lock {
    ptop_string_id pid;
    ptop_location_id location;
    struct ptop_wait_figures figures;
    bool is_deadlocked;
    struct ptop_rows parties[PTOP_LOCK_ROLES]; /* the largest total first */
    struct ptop_rows sites[PTOP_LOCK_ROLES];   /* likewise */
};

/* A zeroed one is empty. */
struct ptop_locks {
    PTOP_ARRAY(struct ptop_lock) locks; /* those with unfinished waits first, and then by total */
    PTOP_ARRAY(struct ptop_lock_party) parties;
    PTOP_ARRAY(struct ptop_lock_site) sites;
    struct ptop_wait_figures figures;
    uint32_t unfinished;
    bool spans_processes;
};

/* Takes time in proportion to the threads. */
bool ptop_has_lock_waits(const struct ptop_profile *profile);
/* Whether waits were looked for. */
bool ptop_has_lock_measure(const struct ptop_profile *profile);

/* Replaces *out. The query's threads, transforms and filters choose among the waits; a holder may
 * be any thread at any stack. The scope's measure plays no part. */
bool ptop_locks_fill(struct ptop_locks *out, const struct ptop_profile *profile,
                     const struct ptop_query *query, const struct ptop_scope *scope,
                     struct ptop_error *err);
void ptop_locks_free(struct ptop_locks *locks); /* leaves it zeroed */

static inline ptop_function_id ptop_lock_function(const struct ptop_profile *profile,
                                                  const struct ptop_lock *lock) {
    return profile->locations.at[lock->location.i].function;
}

static inline uint32_t ptop_lock_party_count(const struct ptop_lock *lock,
                                             enum ptop_lock_role role) {
    return lock->parties[role].end - lock->parties[role].first;
}

static inline uint32_t ptop_lock_site_count(const struct ptop_lock *lock,
                                            enum ptop_lock_role role) {
    return lock->sites[role].end - lock->sites[role].first;
}

#endif
