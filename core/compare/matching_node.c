#include "core/compare/matching_node.h"

#include <math.h>
#include <stdlib.h>

#include "core/calls/tree_paths.h"

struct nodes {
    ptop_node_id *at;
    uint32_t len, cap;
};

static bool add_children_named(struct ptop_result_tree in, ptop_node_id node, const char *name,
                               struct nodes *out, struct ptop_error *err) {
    struct ptop_children children;
    TRY(ptop_tree_open(in.tree, node, &children, err));
    for (ptop_node_id child = children.first; child.i < children.first.i + children.count;
         child.i++)
        if (strcmp(ptop_function_name(in.result->profile, ptop_tree_node(in.tree, child).function),
                   name) == 0)
            TRY(PTOP_PUSH(out, err, child));
    return true;
}

bool ptop_find_matching_node(struct ptop_result_tree from, ptop_node_id node,
                             struct ptop_result_tree to, ptop_node_id *out,
                             struct ptop_error *err) {
    struct ptop_path path = {0};
    struct nodes found = {0}; /* level by level; the deepest starts at `level` */
    uint32_t level = 0;
    bool ok = ptop_path_of_node(from.tree, from.result->inverted, node, &path, err) &&
              PTOP_PUSH(&found, err, PTOP_TOP_NODE);
    for (uint32_t depth = 0; ok && depth < path.len; depth++) {
        const char *name = ptop_function_name(from.result->profile, path.at[depth]);
        const uint32_t end = found.len;
        for (uint32_t i = level; ok && i < end; i++)
            ok = add_children_named(to, found.at[i], name, &found, err);
        if (found.len == end)
            break;
        level = end;
    }
    *out = PTOP_TOP_NODE;
    for (uint32_t i = level; ok && i < found.len; i++)
        if (i == level || fabs(ptop_tree_node(to.tree, found.at[i]).total) >
                              fabs(ptop_tree_node(to.tree, *out).total))
            *out = found.at[i];
    free(found.at);
    free(path.at);
    return ok;
}
