/* tui/text/lock_text.h: locks, and those who wait for them, as people read them. */
#ifndef PTOP_TUI_TEXT_LOCK_TEXT_H
#define PTOP_TUI_TEXT_LOCK_TEXT_H

#include "core/events/locks.h"
#include "tui/text/quantity.h"

/* Still untrusted. */
struct lock_phrase {
    char text[1024];
};

/* "mutex, in process 12, deadlocked". */
struct lock_phrase lock_remark(const struct ptop_profile *profile, const struct ptop_locks *locks,
                               const struct ptop_lock *lock);
/* "50 waits on 2 locks, 1.01 s in all; 1 unfinished". */
struct lock_phrase lock_totals(const struct ptop_locks *locks);

/* "#2 waiter in wait_for_hot (locks.c:43) < run < main", or "8 threads in ...", with as many of the
 * callers that they share as fit. Library code is passed over. */
struct lock_phrase lock_site_place(const struct ptop_profile *profile,
                                   const struct ptop_locks *locks,
                                   const struct ptop_lock_site *site, int width);
/* Of an unfinished wait: "held by #3 right, which waits for other_lock in swap (bank.c:9)". */
struct lock_phrase lock_blocker(const struct ptop_profile *profile,
                                const struct ptop_lock_party *party);

const char *lock_role_title(enum ptop_lock_role role);

#endif
