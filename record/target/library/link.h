/* record/target/library/link.h: one thread's way to the collector, when the program is being
 * recorded. It never waits. While the ring is full the thread writes elsewhere, and only the net
 * effect of those events on its open zones is kept, so that the zones after the gap nest rightly.
 */
#ifndef PTOP_RECORD_TARGET_LIBRARY_LINK_H
#define PTOP_RECORD_TARGET_LIBRARY_LINK_H

#include "core/base/array.h"
#include "record/include/ptop.h"
#include "record/target/ring.h"

struct window {
    uint64_t *at, *end;
    _Atomic uint64_t *head; /* is to hold the address of the next word, plus `bias` */
    uint64_t bias;
};

/* Start zeroed. */
struct link {
    struct ring ring;
    bool has_tried;
    ptop_id named; /* the collector has all names up to this one */
    struct gap {
        bool is_open, is_a_loss, is_counted_ahead;
        uint32_t ended;
        PTOP_ARRAY(ptop_id) begun;
    } gap;
};

/* Joins the recording, the first time. */
enum link_state { LINK_ABSENT, LINK_NOT_YET, LINK_JOINED };
enum link_state link_join(void);
/* Whether it has joined, and the recording is neither delayed nor over. */
bool link_is_running(void);
/* From now on, buffer swaps are no frames. */
void link_claim_frames(const struct link *link);

/* Room in the ring for at least `words`, once the collector has been told `name`.
 * False when the events are to go elsewhere. */
bool link_open_window(struct link *link, ptop_id name, size_t words, struct window *out);
/* Takes note of events that went elsewhere. */
void link_note_missed(struct link *link, const uint64_t *words, size_t count);
void link_close(struct link *link);

/* In a forked child, whose zones are its own from then on. `link` may be NULL. */
void link_restart_in_child(struct link *link);

#endif
