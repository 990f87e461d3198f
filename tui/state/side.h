/* tui/state/side.h: one capture under the current query, and the user's place in it. */
#ifndef PTOP_TUI_STATE_SIDE_H
#define PTOP_TUI_STATE_SIDE_H

#include "core/calls/find.h"
#include "core/calls/tree_paths.h"
#include "core/compare/compare.h"
#include "core/frames/frame_list.h"
#include "core/frames/slow_frame.h"
#include "importers/load.h"
#include "tui/state/expansion.h"

/* The cursor and what is open, in a form that outlives a result. A zeroed one is nowhere. */
struct place {
    struct ptop_path cursor;
    struct saved_expansion expansion;
};

void place_free(struct place *place);

struct side {
    const struct ptop_capture *capture;
    const struct ptop_profile *profile;
    struct ptop_analysis *analysis;
    const struct ptop_comparison *comparison; /* in place of those, for the union of two sides */

    const struct ptop_result *result; /* NULL after a failure that left none */
    double weight_of_other_threads;   /* that the result's scope leaves out */
    uint64_t weighed_scope;           /* the scope_serial for which that holds */
    struct ptop_tree *tree;
    uint64_t revision;       /* rises with each run, which ends the life of all node ids */
    uint64_t query_revision; /* the same, unless the run was only because the capture grew */
    ptop_node_id cursor;     /* the top node only when the tree is empty */
    struct expansion expansion;

    struct ptop_frame_list frames;
    uint64_t frames_revision;
    struct ptop_explainer *explainer; /* whoever uses it runs it first */

    struct ptop_matches matches;
};

/* Borrows the capture. Free the side even on failure. */
bool side_init(struct side *side, const struct ptop_capture *capture, struct ptop_error *err);
void side_free(struct side *side);

/* Leaves the cursor nowhere. After a PTOP_E_QUERY nothing has changed. */
bool side_run(struct side *side, const struct ptop_query *query, struct ptop_error *err);
/* Ends the life of the result, and of all that refers to it. */
void side_forget_result(struct side *side);
/* Lists the frames of the last run. */
bool side_list_frames(struct side *side, struct ptop_error *err);

bool side_save_place(const struct side *side, struct place *out, struct ptop_error *err);
/* Moves the cursor and opens its ancestors. The top node stands for the first root. */
bool side_go_to(struct side *side, ptop_node_id node, struct ptop_error *err);
bool side_go_to_path(struct side *side, const struct ptop_path *path, struct ptop_error *err);
/* Opens the heaviest path under a node, and gives the hottest node on it. In a comparison the
 * paths to the largest changes take its place, if there are any. */
bool side_open_hot_path(struct side *side, ptop_node_id from, ptop_node_id *hottest,
                        struct ptop_error *err);

/* The function's spans in the scope. */
bool side_spans(struct side *side, ptop_function_id function, struct ptop_distribution *out,
                struct ptop_error *err);

static inline struct ptop_node side_node(const struct side *side, ptop_node_id node) {
    return ptop_tree_node(side->tree, node);
}

static inline bool side_matches(const struct side *side, ptop_function_id function) {
    return side->matches.of_function && side->matches.of_function[function.i];
}

#endif
