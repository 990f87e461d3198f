/* importers/follow/follower.h: reads a .ptop file or stream as it is recorded, within a limit on
 * memory. The profile changes only in ptop_follower_absorb and ptop_follower_publish, and must not
 * be read between the two. One thread may use a follower. */
#ifndef PTOP_IMPORTERS_FOLLOW_FOLLOWER_H
#define PTOP_IMPORTERS_FOLLOW_FOLLOWER_H

#include "core/model/profile.h"
#include "importers/io/input.h"

enum { PTOP_LEAST_FOLLOW_MIB = 48, PTOP_USUAL_FOLLOW_MIB = 512 };

struct ptop_follower;

/* `memory` is for the whole viewer, in bytes. Replaces *progress by the one to open the input with,
 * through which the follower can later cancel a read. On failure *out is NULL. */
bool ptop_follower_new(uint64_t memory, struct ptop_load_progress *progress,
                       struct ptop_follower **out, struct ptop_error *err);
void ptop_follower_free(struct ptop_follower *follower); /* accepts NULL */

/* Takes over the input's stream, and publishes what comes within a moment. The caller frees the
 * profile, after the follower, whatever happens. If that was all, the profile is not `is_followed`.
 */
bool ptop_follower_start(struct ptop_follower *follower, struct ptop_input *input,
                         struct ptop_profile **profile, struct ptop_error *err);

/* Whether there is anything to absorb. */
bool ptop_follower_has_news(struct ptop_follower *follower);
/* Becomes readable when that may have changed; -1 after the end. */
int ptop_follower_descriptor(const struct ptop_follower *follower);
/* Adds at most one chunk. A failure ends the following, and keeps what came before it. */
void ptop_follower_absorb(struct ptop_follower *follower);
bool ptop_follower_publish(struct ptop_follower *follower, struct ptop_error *err);

/* Call instead of ptop_follower_absorb while the profile must not change. Drops the oldest events
 * that wait in a pipe's backlog, so that the recorder is not blocked. */
void ptop_follower_make_room(struct ptop_follower *follower);

bool ptop_follower_has_ended(const struct ptop_follower *follower);
/* What ended it early, or NULL. */
const struct ptop_error *ptop_follower_failure(const struct ptop_follower *follower);

#endif
