#include "tui/commands/output/outline.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tui/commands/output/function_rows.h"
#include "tui/text/quantity.h"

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
static bool pick_heaviest(struct outline *outline, uint64_t limit, struct candidates *heap,
                          struct ptop_error *err) {
    struct ptop_children children;
    TRY(ptop_tree_open(outline->tree, PTOP_TOP_NODE, &children, err));
    TRY(offer(heap, outline->tree, children, err));
    while (heap->len > 0 && outline->rows.len < limit) {
        const struct ptop_children picked = take_heaviest(heap);
        const struct ptop_children later = {{picked.first.i + 1}, picked.count - 1};
        TRY(PTOP_PUSH(&outline->rows, err, picked.first));
        TRY(ptop_tree_open(outline->tree, picked.first, &children, err));
        TRY(offer(heap, outline->tree, children, err));
        TRY(offer(heap, outline->tree, later, err));
    }
    outline->is_truncated = heap->len > 0;
    return true;
}

/* Every picked node is open already, so the walk adds none to the tree. */
static bool order_depth_first(struct outline *outline, bool *is_picked, struct ptop_error *err) {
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

bool outline_build(struct ptop_analysis *analysis, uint64_t limit, struct outline *out,
                   struct ptop_error *err) {
    struct ptop_tree *tree;
    *out = (struct outline){0};
    return ptop_analysis_tree(analysis, &tree, err) &&
           outline_build_from(ptop_analysis_result(analysis), tree, limit, out, err);
}

bool outline_build_from(const struct ptop_result *result, struct ptop_tree *tree, uint64_t limit,
                        struct outline *out, struct ptop_error *err) {
    *out = (struct outline){.result = result, .tree = tree};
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

void outline_free(struct outline *outline) {
    free(outline->rows.at);
    free(outline->row_of_node);
    *outline = (struct outline){0};
}

/* Indents two columns a level. Before the names run out of room it starts again at the margin,
 * after the number of levels that are left out. */
static void print_indent(struct page *page, uint32_t level) {
    const uint32_t levels_shown = (uint32_t)(page->width / 10);
    const uint32_t hidden = level - level % levels_shown;
    if (hidden > 0)
        page_cells(page, "+%-3" PRIu32 " ", hidden);
    page_cells(page, "%*s", (int)(2 * (level - hidden)), "");
}

void outline_print_name(struct page *page, const struct outline *outline, ptop_node_id node) {
    const struct ptop_node found = ptop_tree_node(outline->tree, node);
    print_indent(page, found.depth - 1);
    page_function(page, ptop_function_name(outline->result->profile, found.function), "");
}

void outline_print(struct page *page, const struct outline *outline) {
    const struct ptop_result *result = outline->result;
    const enum ptop_unit unit = result->scope.measure.unit;
    page_end_line(page);
    if (outline->rows.len == 0) {
        page_words(page, "There are no stacks to show.");
        return;
    }
    page_cells(page, "%9s %6s %9s  %s", "Total", "%", "Self",
               result->inverted ? "Function, then its callers" : "Function");
    page_end_line(page);
    for (uint32_t row = 0; row < outline->rows.len; row++) {
        const struct ptop_node node = ptop_tree_node(outline->tree, outline->rows.at[row]);
        page_cells(page, "%9s %6s %9s  ", quantity_of(node.total, unit).text,
                   quantity_percent(node.total, result->weight).text,
                   quantity_of(node.self, unit).text);
        outline_print_name(page, outline, outline->rows.at[row]);
    }
    if (outline->is_truncated)
        page_truncation(page, outline->rows.len);
}

void outline_emit_place(struct emitter *json, const struct outline *outline, uint32_t row) {
    const struct ptop_node node = ptop_tree_node(outline->tree, outline->rows.at[row]);
    emit_count(json, "id", row);
    if (node.parent.i == PTOP_TOP_NODE.i)
        emit_null(json, "parent");
    else
        emit_count(json, "parent", outline->row_of_node[node.parent.i]);
    emit_count(json, "depth", node.depth - 1);
}

void outline_emit(struct emitter *json, const struct outline *outline) {
    emit_bool(json, "truncated", outline->is_truncated);
    emit_list(json, "nodes");
    for (uint32_t row = 0; row < outline->rows.len; row++) {
        const struct ptop_node node = ptop_tree_node(outline->tree, outline->rows.at[row]);
        emit_object(json, NULL);
        outline_emit_place(json, outline, row);
        const struct ptop_function_weight weight = {.self = node.self,
                                                    .total = node.total,
                                                    .function = node.function,
                                                    .category = node.category};
        function_emit(json, outline->result->profile, &weight);
        emit_end_object(json);
    }
    emit_end_list(json);
}
