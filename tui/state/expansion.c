#include "tui/state/expansion.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/progress.h"

bool expansion_is_open(const struct expansion *expansion, ptop_node_id node) {
    return node.i == 0 || (node.i < expansion->open.len && expansion->open.at[node.i]);
}

bool expansion_set(struct expansion *expansion, ptop_node_id node, bool open,
                   struct ptop_error *err) {
    if (expansion_is_open(expansion, node) == open)
        return true;
    TRY(PTOP_RESERVE(&expansion->open, (size_t)node.i + 1, err));
    while (expansion->open.len <= node.i)
        expansion->open.at[expansion->open.len++] = false;
    expansion->open.at[node.i] = open;
    expansion->revision++;
    return true;
}

void expansion_clear(struct expansion *expansion) {
    expansion->open.len = 0;
    expansion->revision++;
}

bool expansion_copy(const struct expansion *from, struct expansion *to, struct ptop_error *err) {
    TRY(PTOP_RESERVE(&to->open, from->open.len, err));
    if (from->open.len)
        memcpy(to->open.at, from->open.at, from->open.len * sizeof *from->open.at);
    to->open.len = from->open.len;
    to->revision++;
    return true;
}

bool expansion_reveal(struct expansion *expansion, const struct ptop_tree *tree, ptop_node_id node,
                      struct ptop_error *err) {
    while (node.i) {
        node = ptop_tree_node(tree, node).parent;
        TRY(expansion_set(expansion, node, true, err));
    }
    return true;
}

bool expansion_open_all(struct expansion *expansion, struct ptop_tree *tree, ptop_node_id node,
                        uint32_t most, bool *stopped, struct ptop_error *err) {
    const uint32_t depth = ptop_tree_node(tree, node).depth;
    uint32_t count = 0;
    do {
        TRY(ptop_progress_check_at("opening the tree", count, most, err));
        TRY(expansion_set(expansion, node, ptop_tree_node(tree, node).has_children, err));
        TRY(ptop_tree_next(tree, node, true, &node, err));
    } while (ptop_tree_node(tree, node).depth > depth && ++count < most);
    *stopped = count == most;
    return true;
}

bool expansion_save(const struct expansion *expansion, const struct ptop_tree *tree,
                    struct saved_expansion *out, struct ptop_error *err) {
    uint32_t *row_of;
    TRY(PTOP_NEW(row_of, expansion->open.len, err));
    out->len = 0;
    bool ok = PTOP_PUSH(out, err, (struct saved_node){0});
    /* A node is made when its parent is opened, so parents come first. */
    for (ptop_node_id id = {1}; ok && id.i < expansion->open.len; id.i++) {
        const struct ptop_node node = ptop_tree_node(tree, id);
        if (!expansion->open.at[id.i] || (node.parent.i && !row_of[node.parent.i]))
            continue;
        row_of[id.i] = out->len;
        ok = PTOP_PUSH(out, err, (struct saved_node){row_of[node.parent.i], node.function});
    }
    free(row_of);
    return ok;
}

/* Makes the node's children known by (node, function). */
static bool index_children(struct ptop_map *index, struct ptop_tree *tree, ptop_node_id node,
                           struct ptop_error *err) {
    struct ptop_children children;
    TRY(ptop_tree_open(tree, node, &children, err));
    for (ptop_node_id child = children.first; child.i < children.first.i + children.count;
         child.i++) {
        uint32_t *slot =
            ptop_map_slot(index, ptop_pair(node.i, ptop_tree_node(tree, child).function.i), err);
        TRY(slot);
        *slot = child.i;
    }
    return true;
}

bool expansion_restore(struct expansion *expansion, struct ptop_tree *tree,
                       const struct saved_expansion *saved, struct ptop_error *err) {
    expansion_clear(expansion);
    ptop_node_id *node_of;
    TRY(PTOP_NEW(node_of, saved->len, err));
    struct ptop_map index = {0};
    bool ok = index_children(&index, tree, PTOP_TOP_NODE, err);
    for (uint32_t row = 1; ok && row < saved->len; row++) {
        const ptop_node_id parent = node_of[saved->at[row].parent];
        const uint64_t key = ptop_pair(parent.i, saved->at[row].function.i);
        const ptop_node_id node = {ptop_map_get(&index, key)};
        node_of[row] = node.i ? node : parent;
        ok = ptop_progress_check_at("opening the tree", row, saved->len, err);
        if (ok && !expansion_is_open(expansion, node))
            ok = expansion_set(expansion, node, true, err) &&
                 index_children(&index, tree, node, err);
    }
    ptop_map_free(&index);
    free(node_of);
    return ok;
}
