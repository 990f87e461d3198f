/* core/events/lock_sites.h: where the program itself deals with a lock, under the layers that its
 * language puts around one. */
#ifndef PTOP_CORE_EVENTS_LOCK_SITES_H
#define PTOP_CORE_EVENTS_LOCK_SITES_H

#include "core/model/profile.h"

/* Whether the stack's last function is library code, such as std::mutex::lock or start_thread. */
bool ptop_is_lock_layer(const struct ptop_profile *profile, ptop_stack_id stack);
/* The nearest caller that is no such layer, or none. */
ptop_stack_id ptop_lock_caller(const struct ptop_profile *profile, ptop_stack_id stack);
/* For a stack that ends in the call and not yet in the lock: its nearest such caller or, if all are
 * layers, the direct one. */
ptop_stack_id ptop_lock_site(const struct ptop_profile *profile, ptop_stack_id call);

enum ptop_lock_access { PTOP_LOCK_WHOLE, PTOP_LOCK_TO_READ, PTOP_LOCK_TO_WRITE };

/* By the name of the call, or of its caller in Rust. */
enum ptop_lock_access ptop_lock_access_of(const struct ptop_profile *profile, ptop_stack_id call);

#endif
