/* tui/state/pairing.h: what a workspace has besides its own side when it compares two captures. */
#ifndef PTOP_TUI_STATE_PAIRING_H
#define PTOP_TUI_STATE_PAIRING_H

#include "tui/state/side.h"

struct pairing {
    struct side *sides[PTOP_SIDES]; /* one is the workspace's, and the other is `spare` */
    uint32_t shown;                 /* which of them is the workspace's */
    struct side spare;
    struct side both; /* their union: it has the cursor, and no capture or frames */
    struct ptop_comparison *comparison;
    struct ptop_compare_options options;
    struct ptop_query queries[PTOP_SIDES]; /* the last one run, as fitted to each side */

    /* The place in the union that the shown side's cursor was last brought to. */
    uint64_t followed_revision;
    ptop_node_id followed_cursor;
};

/* `shown` is the right side to begin with. Borrows it and the capture. Free *out even on failure.
 */
bool pairing_new(const struct ptop_capture *left, struct side *shown, struct pairing **out,
                 struct ptop_error *err);
void pairing_free(struct pairing *pairing); /* accepts NULL */

/* After any failure the union has no result until a run succeeds. */
bool pairing_run(struct pairing *pairing, const struct ptop_query *query, struct ptop_error *err);
/* Compares the sides' results again, under new options. Leaves the cursor nowhere. */
bool pairing_compare(struct pairing *pairing, struct ptop_error *err);

/* Puts the other capture in the workspace's side. */
void pairing_switch(struct pairing *pairing);
/* Brings the shown side's cursor to the union's, or nowhere if that side lacks the node. */
bool pairing_follow_cursor(struct pairing *pairing, struct ptop_error *err);

/* The node of the union that has the same path of names as one of the shown side. */
bool pairing_locate(const struct pairing *pairing, ptop_node_id shown, ptop_node_id *out,
                    struct ptop_error *err);

/* One side's spans of a function of the union. */
bool pairing_spans(struct pairing *pairing, uint32_t side, ptop_function_id function,
                   struct ptop_distribution *out, struct ptop_error *err);

static inline const char *pairing_side_name(uint32_t side) {
    return side == PTOP_LEFT ? "left" : "right";
}

#endif
