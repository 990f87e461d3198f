/* tui/state/pairing.h: what a workspace has besides its own side when it compares two captures. */
#ifndef PTOP_TUI_STATE_PAIRING_H
#define PTOP_TUI_STATE_PAIRING_H

#include "tui/state/side.h"

struct pairing {
    struct side *sides; /* the left and the right; borrowed */
    struct side both;   /* their union: it has the cursor, and no capture or frames */
    struct ptop_comparison *comparison;
    struct ptop_compare_options options;
    struct ptop_query queries[PTOP_SIDES]; /* the last one run, as fitted to each side */

    /* What pairing_follow_cursor last did, so that a repeated call costs nothing. */
    uint32_t followed_side;
    uint64_t followed_revision;
    ptop_node_id followed_cursor;
};

/* Borrows the sides. Free *out even on failure. */
bool pairing_new(struct side sides[PTOP_SIDES], struct pairing **out, struct ptop_error *err);
void pairing_free(struct pairing *pairing); /* accepts NULL */

/* After any failure the union has no result until a run succeeds. */
bool pairing_run(struct pairing *pairing, const struct ptop_query *query, struct ptop_error *err);
/* Compares the sides' results again, under new options. Leaves the cursor nowhere. */
bool pairing_compare(struct pairing *pairing, struct ptop_error *err);

/* Moves one side's cursor to the merged tree's, or to the top node if the side lacks that path. */
bool pairing_follow_cursor(struct pairing *pairing, uint32_t which, struct ptop_error *err);

/* The node of the merged tree that has the same path of names as a node of one side. */
bool pairing_locate(const struct pairing *pairing, uint32_t which, ptop_node_id node,
                    ptop_node_id *out, struct ptop_error *err);

/* One side's spans of a function of the union. */
bool pairing_spans(struct pairing *pairing, uint32_t side, ptop_function_id function,
                   struct ptop_distribution *out, struct ptop_error *err);

static inline const char *pairing_side_name(uint32_t side) {
    return side == PTOP_LEFT ? "left" : "right";
}

#endif
