#include "tui/state/pairing.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/compare/compare_query.h"
#include "core/compare/matching_node.h"

bool pairing_new(struct side sides[PTOP_SIDES], struct pairing **out, struct ptop_error *err) {
    TRY(PTOP_NEW(*out, 1, err));
    (*out)->sides = sides;
    return ptop_comparison_new(&(*out)->comparison, err);
}

void pairing_free(struct pairing *pairing) {
    if (!pairing)
        return;
    side_free(&pairing->both);
    ptop_comparison_free(pairing->comparison);
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        ptop_query_free(&pairing->queries[side]);
    free(pairing);
}

static bool run_side(struct pairing *pairing, uint32_t which, const struct ptop_query *query,
                     struct ptop_error *err) {
    struct side *side = &pairing->sides[which];
    struct ptop_query *fitted = &pairing->queries[which];
    ptop_query_free(fitted);
    TRY(ptop_compare_query(side->profile, pairing->sides[!which].profile, query, fitted, err));
    const bool ok = side_run(side, fitted, err);
    if (!ok) {
        const struct ptop_error cause = *err;
        snprintf(err->message, sizeof err->message, "on the %s: %.700s", pairing_side_name(which),
                 cause.message);
    }
    return ok;
}

bool pairing_run(struct pairing *pairing, const struct ptop_query *query, struct ptop_error *err) {
    side_forget_result(&pairing->both);
    return run_side(pairing, PTOP_LEFT, query, err) && run_side(pairing, PTOP_RIGHT, query, err) &&
           pairing_compare(pairing, err);
}

bool pairing_compare(struct pairing *pairing, struct ptop_error *err) {
    struct side *both = &pairing->both;
    side_forget_result(both);
    TRY(ptop_comparison_run(pairing->comparison, pairing->sides[PTOP_LEFT].result,
                            pairing->sides[PTOP_RIGHT].result, pairing->options, err));
    TRY(ptop_comparison_tree(pairing->comparison, &both->tree, err));
    both->comparison = pairing->comparison;
    both->result = ptop_comparison_result(pairing->comparison);
    both->profile = both->result->profile;
    return true;
}

static struct ptop_result_tree tree_of(const struct side *side) {
    return (struct ptop_result_tree){side->result, side->tree};
}

bool pairing_follow_cursor(struct pairing *pairing, uint32_t which, struct ptop_error *err) {
    const struct side *both = &pairing->both;
    struct side *side = &pairing->sides[which];
    if (pairing->followed_side == which && pairing->followed_revision == both->revision &&
        pairing->followed_cursor.i == both->cursor.i)
        return true;
    TRY(ptop_find_matching_node(tree_of(both), both->cursor, tree_of(side), &side->cursor, err));
    if (side_node(side, side->cursor).depth < side_node(both, both->cursor).depth)
        side->cursor = PTOP_TOP_NODE;
    pairing->followed_side = which;
    pairing->followed_revision = both->revision;
    pairing->followed_cursor = both->cursor;
    return true;
}

bool pairing_locate(const struct pairing *pairing, uint32_t which, ptop_node_id node,
                    ptop_node_id *out, struct ptop_error *err) {
    return ptop_find_matching_node(tree_of(&pairing->sides[which]), node, tree_of(&pairing->both),
                                   out, err);
}

bool pairing_spans(struct pairing *pairing, uint32_t side, ptop_function_id function,
                   struct ptop_distribution *out, struct ptop_error *err) {
    ptop_function_id origin;
    *out = (struct ptop_distribution){0};
    return !ptop_comparison_origin(pairing->comparison, function, side, &origin) ||
           side_spans(&pairing->sides[side], origin, out, err);
}
