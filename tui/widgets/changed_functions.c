#include "tui/widgets/changed_functions.h"

#include <math.h>

bool changed_functions_update(struct changed_functions *functions, struct workspace *workspace,
                              struct ptop_error *err) {
    const struct side *both = &workspace->pairing->both;
    if (functions->revision == both->revision && functions->seen_cursor.i == both->cursor.i)
        return true;
    TRY(ptop_comparison_functions(workspace->pairing->comparison, &functions->rows, err));
    functions->revision = both->revision;
    functions->seen_cursor = both->cursor;
    functions->largest = 0;
    functions->list.cursor = 0;
    const ptop_function_id wanted = side_node(both, both->cursor).function;
    for (uint32_t row = 0; row < functions->rows->len; row++) {
        const struct ptop_compared *compared = &functions->rows->at[row];
        functions->largest = fmax(functions->largest, fabs(compared->self.delta));
        if (workspace->cursor_is_chosen && compared->function.i == wanted.i)
            functions->list.cursor = row;
    }
    return true;
}

bool changed_functions_select(struct changed_functions *functions, struct workspace *workspace,
                              struct ptop_error *err) {
    const struct side *both = &workspace->pairing->both;
    if (functions->rows->len == 0)
        return true;
    const ptop_function_id function = functions->rows->at[functions->list.cursor].function;
    if (side_node(both, both->cursor).function.i == function.i)
        return true;
    ptop_node_id node;
    TRY(ptop_tree_find_function(both->result, both->tree, function, &node, err));
    TRY(node.i == 0 || workspace_jump(workspace, node, err));
    functions->seen_cursor = both->cursor;
    return true;
}
