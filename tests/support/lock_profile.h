/* tests/support/lock_profile.h: waits and holds, as core/model/lock_model.h has them. */
#ifndef PTOP_TESTS_SUPPORT_LOCK_PROFILE_H
#define PTOP_TESTS_SUPPORT_LOCK_PROFILE_H

#include "core/model/lock_model.h"
#include "tests/support/build.h"

/* `stack` is "main deposit pthread_mutex_lock ledger": it ends in the call and a mutex. */
void add_lock_span(struct ptop_profile *profile, const char *measure, uint32_t thread,
                   const char *stack, int64_t start_ms, int64_t end_ms);
void add_lock_marker(struct ptop_profile *profile, const char *name, uint32_t thread,
                     int64_t start_ms, int64_t end_ms, const char *payload);

/* "main" has the only CPU samples, from 0 to 2 ms, and holds "ledger" in audit from 0 to 50 ms.
 * "teller" waits for that in deposit, from 0 to 10 and from 20 to 50 ms. "clerk" waits for it in
 * withdraw from 5 to 10 ms, and for "rates" in quote from 60 to 62 ms. */
struct ptop_profile *bank_profile(void);
/* From 100 to 300 ms "teller" waits for "left" and "clerk" for "right", which the other holds. */
void add_deadlock(struct ptop_profile *profile);

#endif
