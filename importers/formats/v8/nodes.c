#include "importers/formats/v8/nodes.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/model/builder.h"

static bool link_parents(struct v8_nodes *nodes, struct ptop_error *err) {
    struct v8_node *rows = nodes->rows.at;
    for (uint32_t row = 0; row < nodes->rows.len; row++) {
        uint32_t *slot = ptop_map_slot(&nodes->by_id, rows[row].id, err);
        TRY(slot);
        *slot = row + 1;
    }
    ptop_map_remove(&nodes->by_id, 0);
    for (uint32_t i = 0; i < nodes->links.len; i++) {
        const uint32_t child = ptop_map_get(&nodes->by_id, nodes->links.at[i].child_id);
        if (child)
            rows[child - 1].parent = nodes->links.at[i].parent;
    }
    for (uint32_t row = 0; row < nodes->rows.len; row++)
        if (rows[row].parent == PTOP_NO_ROW)
            rows[row].parent = ptop_map_get(&nodes->by_id, rows[row].parent_id) - 1;
    return true;
}

enum visit { UNSEEN, ON_PATH, DONE };

/* `path` has room for every row. */
static bool resolve_ancestry(struct v8_node *rows, uint32_t row, uint8_t *visits, uint32_t *path,
                             struct ptop_profile *profile, struct ptop_error *err) {
    uint32_t depth = 0;
    for (; row != PTOP_NO_ROW && visits[row] == UNSEEN; row = rows[row].parent) {
        visits[row] = ON_PATH;
        path[depth++] = row;
    }
    if (row != PTOP_NO_ROW && visits[row] == ON_PATH)
        return PTOP_FAIL(err, PTOP_E_INVALID, "nodes that form a tree",
                         "Record or export the capture again.",
                         "node %" PRIu32 ", counting from 0, is its own ancestor", row);
    ptop_stack_id stack = {row == PTOP_NO_ROW ? 0 : rows[row].stack.i};
    while (depth--) {
        struct v8_node *node = &rows[path[depth]];
        TRY(!node->location.i || ptop_intern_stack(profile, stack, node->location, &stack, err));
        node->stack = stack;
        visits[path[depth]] = DONE;
    }
    return true;
}

bool v8_nodes_resolve(struct v8_nodes *nodes, struct ptop_profile *profile,
                      struct ptop_error *err) {
    uint8_t *visits = NULL;
    uint32_t *path = NULL;
    bool ok = link_parents(nodes, err) && PTOP_NEW(visits, nodes->rows.len, err) &&
              PTOP_NEW(path, nodes->rows.len, err);
    for (uint32_t row = 0; ok && row < nodes->rows.len; row++)
        ok = resolve_ancestry(nodes->rows.at, row, visits, path, profile, err);
    free(visits);
    free(path);
    return ok;
}

const struct v8_node *v8_nodes_find(const struct v8_nodes *nodes, uint64_t id) {
    const uint32_t row = ptop_map_get(&nodes->by_id, id);
    return row ? &nodes->rows.at[row - 1] : NULL;
}

void v8_nodes_free(struct v8_nodes *nodes) {
    free(nodes->rows.at);
    free(nodes->links.at);
    free(nodes->ticks.at);
    ptop_map_free(&nodes->by_id);
    *nodes = (struct v8_nodes){0};
}
