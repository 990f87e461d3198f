#include "tui/commands/output/outline.h"

#include <inttypes.h>

#include "tui/commands/output/function_rows.h"
#include "tui/text/inlining.h"
#include "tui/text/quantity.h"

/* Indents two columns a level, or one in a deep tree. Only when the names would run out of room
 * does it start again at the margin, after the number of levels that are left out. */
static void print_indent(struct page *page, uint32_t level, uint32_t deepest) {
    enum { NAME_COLUMNS = 24, LEAST_ROOM = 8 };
    const size_t room = PTOP_MAX(page->width, page->column + NAME_COLUMNS + LEAST_ROOM) -
                        page->column - NAME_COLUMNS;
    const uint32_t step = 2 * (size_t)(deepest - 1) <= room ? 2 : 1;
    const uint32_t hidden = level - (uint32_t)(level % (room / step + 1));
    if (hidden > 0)
        page_cells(page, "+%-3" PRIu32 " ", hidden);
    page_cells(page, "%*s", (int)(step * (level - hidden)), "");
}

void outline_print_name(struct page *page, const struct ptop_outline *outline, ptop_node_id node) {
    const struct ptop_node found = ptop_tree_node(outline->tree, node);
    print_indent(page, found.depth - 1, outline->deepest);
    /* The roots of threads that share a name differ only in their library. A comparison, which
     * has no weighted stacks, has merged them. */
    const struct ptop_profile *profile = outline->result->profile;
    const bool is_root = profile->functions.at[found.function.i].flags & PTOP_FUNCTION_ROOT;
    page_marked_function(
        page, ptop_function_name(profile, found.function), inlining_mark(found.inlining),
        is_root && outline->result->weighted ? ptop_function_library(profile, found.function) : "");
}

void outline_print(struct page *page, const struct ptop_outline *outline) {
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

void outline_emit_place(struct emitter *json, const struct ptop_outline *outline, uint32_t row) {
    const struct ptop_node node = ptop_tree_node(outline->tree, outline->rows.at[row]);
    emit_count(json, "id", row);
    if (node.parent.i == PTOP_TOP_NODE.i)
        emit_null(json, "parent");
    else
        emit_count(json, "parent", outline->row_of_node[node.parent.i]);
    emit_count(json, "depth", node.depth - 1);
}

void outline_emit(struct emitter *json, const struct ptop_outline *outline) {
    emit_bool(json, "truncated", outline->is_truncated);
    emit_list(json, "nodes");
    for (uint32_t row = 0; row < outline->rows.len; row++) {
        const struct ptop_node node = ptop_tree_node(outline->tree, outline->rows.at[row]);
        emit_object(json, NULL);
        outline_emit_place(json, outline, row);
        const struct ptop_function_weight weight = {.self = node.self,
                                                    .total = node.total,
                                                    .function = node.function,
                                                    .category = node.category,
                                                    .inlining = node.inlining};
        function_emit(json, outline->result->profile, &weight);
        emit_end_object(json);
    }
    emit_end_list(json);
}
