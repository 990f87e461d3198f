#include "core/calls/outline.h"

#include <stdlib.h>

/* A node that may be picked next, and the siblings that follow it. */
struct candidate {
    double weight;
    struct ptop_children siblings;
};

/* A binary heap, heaviest on top. */
struct candidates {
    struct candidate *at;
    uint32_t len, cap;
};

static bool offer(struct candidates *heap, const struct ptop_tree *tree,
                  struct ptop_children siblings, struct ptop_error *err) {
    if (siblings.count == 0)
        return true;
    const struct candidate added = {ptop_tree_rank(tree, siblings.first), siblings};
    TRY(PTOP_PUSH(heap, err, added));
    uint32_t hole = heap->len - 1;
    for (; hole > 0 && heap->at[(hole - 1) / 2].weight < added.weight; hole = (hole - 1) / 2)
        heap->at[hole] = heap->at[(hole - 1) / 2];
    heap->at[hole] = added;
    return true;
}

static struct ptop_children take_heaviest(struct candidates *heap) {
    const struct ptop_children heaviest = heap->at[0].siblings;
    const struct candidate moved = heap->at[--heap->len];
    size_t hole = 0;
    for (size_t child = 1; child < heap->len; hole = child, child = 2 * hole + 1) {
        if (child + 1 < heap->len && heap->at[child + 1].weight > heap->at[child].weight)
            child++;
        if (heap->at[child].weight <= moved.weight)
            break;
        heap->at[hole] = heap->at[child];
    }
    heap->at[hole] = moved;
    return heaviest;
}

/* Fills the rows in order of weight. */
static bool pick_heaviest(struct ptop_outline *outline, uint64_t limit, struct candidates *heap,
                          struct ptop_error *err) {
    struct ptop_children children;
    TRY(ptop_tree_open(outline->tree, PTOP_TOP_NODE, &children, err));
    TRY(offer(heap, outline->tree, children, err));
    while (heap->len > 0 && outline->rows.len < limit) {
        const struct ptop_children picked = take_heaviest(heap);
        const struct ptop_children later = {{picked.first.i + 1}, picked.count - 1};
        TRY(PTOP_PUSH(&outline->rows, err, picked.first));
        outline->deepest =
            PTOP_MAX(outline->deepest, ptop_tree_node(outline->tree, picked.first).depth);
        TRY(ptop_tree_open(outline->tree, picked.first, &children, err));
        TRY(offer(heap, outline->tree, children, err));
        TRY(offer(heap, outline->tree, later, err));
    }
    outline->is_truncated = heap->len > 0;
    return true;
}

/* Every picked node is open already, so the walk adds none to the tree. */
static bool order_depth_first(struct ptop_outline *outline, bool *is_picked,
                              struct ptop_error *err) {
    for (uint32_t row = 0; row < outline->rows.len; row++)
        is_picked[outline->rows.at[row].i] = true;
    is_picked[PTOP_TOP_NODE.i] = true;
    ptop_node_id node = PTOP_TOP_NODE;
    for (uint32_t row = 0; row < outline->rows.len;) {
        TRY(ptop_tree_next(outline->tree, node, is_picked[node.i], &node, err));
        if (is_picked[node.i]) {
            outline->row_of_node[node.i] = row;
            outline->rows.at[row++] = node;
        }
    }
    return true;
}

bool ptop_outline_build(struct ptop_analysis *analysis, uint64_t limit, struct ptop_outline *out,
                        struct ptop_error *err) {
    struct ptop_tree *tree;
    *out = (struct ptop_outline){0};
    return ptop_analysis_tree(analysis, &tree, err) &&
           ptop_outline_build_from(ptop_analysis_result(analysis), tree, limit, out, err);
}

bool ptop_outline_build_from(const struct ptop_result *result, struct ptop_tree *tree,
                             uint64_t limit, struct ptop_outline *out, struct ptop_error *err) {
    *out = (struct ptop_outline){.result = result, .tree = tree};
    struct candidates heap = {0};
    bool *is_picked = NULL;
    const bool built = pick_heaviest(out, limit, &heap, err) &&
                       PTOP_NEW(is_picked, ptop_tree_size(out->tree), err) &&
                       PTOP_NEW(out->row_of_node, ptop_tree_size(out->tree), err) &&
                       order_depth_first(out, is_picked, err);
    free(heap.at);
    free(is_picked);
    return built;
}

void ptop_outline_free(struct ptop_outline *outline) {
    free(outline->rows.at);
    free(outline->row_of_node);
    *outline = (struct ptop_outline){0};
}
