#include "tui/state/side.h"

#include <stdlib.h>

#include "core/compare/largest_changes.h"
#include "core/query/functions/own_code.h"
#include "core/query/prepare.h"
#include "core/query/threads.h"

void place_free(struct place *place) {
    free(place->cursor.at);
    free(place->expansion.at);
    *place = (struct place){0};
}

bool side_init(struct side *side, const struct ptop_capture *capture, struct ptop_error *err) {
    *side = (struct side){.capture = capture, .profile = capture->profile};
    TRY(ptop_explainer_new(side->profile, &side->explainer, err));
    return ptop_analysis_new(side->profile, PTOP_MERGE_BY_FUNCTION, &side->analysis, err);
}

void side_free(struct side *side) {
    ptop_matches_free(&side->matches);
    free(side->expansion.open.at);
    ptop_frame_list_free(&side->frames);
    ptop_explainer_free(side->explainer);
    ptop_analysis_free(side->analysis);
}

void side_forget_result(struct side *side) {
    side->revision++;
    side->query_revision++;
    side->result = NULL;
    side->cursor = PTOP_TOP_NODE;
    expansion_clear(&side->expansion);
    ptop_matches_free(&side->matches);
}

bool side_run(struct side *side, const struct ptop_query *query, struct ptop_error *err) {
    /* Library code has its own colour, whatever the query. */
    struct ptop_profile *profile = side->capture->profile;
    const bool ran = ptop_query_prepare(profile, query, err) &&
                     ptop_owners_classify(profile, err) &&
                     ptop_analysis_run(side->analysis, query, err);
    if (!ran && err->code == PTOP_E_QUERY)
        return false;
    side_forget_result(side);
    TRY(ran && ptop_analysis_tree(side->analysis, &side->tree, err));
    side->result = ptop_analysis_result(side->analysis);
    if (side->weighed_scope != side->result->scope_serial)
        side->weight_of_other_threads =
            ptop_weight_of_other_threads(side->profile, &side->result->scope);
    side->weighed_scope = side->result->scope_serial;
    return true;
}

bool side_list_frames(struct side *side, struct ptop_error *err) {
    side->frames_revision++;
    ptop_frame_list_free(&side->frames);
    if (ptop_frame_list_build(&side->result->scope, &side->result->completeness, &side->frames,
                              err))
        return true;
    ptop_frame_list_free(&side->frames);
    return false;
}

bool side_save_place(const struct side *side, struct place *out, struct ptop_error *err) {
    return ptop_path_of_node(side->tree, side->result->inverted, side->cursor, &out->cursor, err) &&
           expansion_save(&side->expansion, side->tree, &out->expansion, err);
}

bool side_go_to(struct side *side, ptop_node_id node, struct ptop_error *err) {
    if (node.i == 0) {
        struct ptop_children roots;
        TRY(ptop_tree_open(side->tree, PTOP_TOP_NODE, &roots, err));
        if (roots.count)
            node = roots.first;
    }
    TRY(expansion_reveal(&side->expansion, side->tree, node, err));
    side->cursor = node;
    return true;
}

bool side_go_to_path(struct side *side, const struct ptop_path *path, struct ptop_error *err) {
    ptop_node_id node;
    return ptop_tree_find_path(side->result, side->tree, path, &node, err) &&
           side_go_to(side, node, err);
}

bool side_open_hot_path(struct side *side, ptop_node_id from, ptop_node_id *hottest,
                        struct ptop_error *err) {
    enum { FIRST_ROWS = 16 }; /* of a tree in a terminal of 24 lines */
    struct ptop_largest_changes changes = {0};
    if (side->comparison)
        TRY(ptop_largest_changes(side->comparison, side->tree, from, &changes, err));
    for (uint32_t i = 0; i < changes.len; i++)
        TRY(expansion_reveal(&side->expansion, side->tree, changes.at[i], err));
    if (changes.len) {
        *hottest = changes.at[0];
        return true;
    }
    struct ptop_hot_path path;
    TRY(ptop_tree_find_hot_path(side->result, side->tree, from, &path, err));
    TRY(from.i != PTOP_TOP_NODE.i ||
        ptop_tree_limit_hot_path(side->tree, side->result->weight, FIRST_ROWS, &path, err));
    *hottest = path.hottest;
    return expansion_reveal(&side->expansion, side->tree, path.end, err);
}

bool side_spans(struct side *side, ptop_function_id function, struct ptop_distribution *out,
                struct ptop_error *err) {
    const struct ptop_distribution *of_function;
    TRY(ptop_analysis_spans(side->analysis, &function, 1, &of_function, err));
    *out = of_function[function.i];
    return true;
}
