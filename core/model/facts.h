/* core/model/facts.h: the facts of a profile that have a meaning to ptop. */
#ifndef PTOP_CORE_MODEL_FACTS_H
#define PTOP_CORE_MODEL_FACTS_H

#include "core/model/profile.h"

/* The value of the last fact with this label; empty if there is none. */
struct ptop_text ptop_fact(const struct ptop_profile *profile, const char *label);

/* How long a capture without times says that it took, to the millisecond; 0 if it does not say. */
uint64_t ptop_stated_duration(const struct ptop_profile *profile);
bool ptop_state_duration(struct ptop_profile *profile, uint64_t duration, struct ptop_error *err);

#endif
