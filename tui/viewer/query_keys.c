#include "tui/viewer/query_keys.h"

#include <stdlib.h>

#include "core/query/function_selector.h"
#include "core/query/functions/groups.h"

static const struct {
    enum action_id action;
    enum ptop_transform_kind kind;
} transform_keys[] = {
    {ACT_FOCUS_FUNCTION, PTOP_FOCUS_FUNCTION},
    {ACT_FOCUS_SUBTREE, PTOP_FOCUS_SUBTREE},
    {ACT_FOCUS_SELF, PTOP_FOCUS_SELF},
    {ACT_FOCUS_CATEGORY, PTOP_FOCUS_CATEGORY},
    {ACT_MERGE_FUNCTION, PTOP_MERGE_FUNCTION},
    {ACT_MERGE_NODE, PTOP_MERGE_CALL_NODE},
    {ACT_DROP_FUNCTION, PTOP_DROP_FUNCTION},
    {ACT_COLLAPSE_SUBTREE, PTOP_COLLAPSE_FUNCTION_SUBTREE},
    {ACT_COLLAPSE_LIBRARY, PTOP_COLLAPSE_RESOURCE},
    {ACT_COLLAPSE_RECURSION, PTOP_COLLAPSE_RECURSION},
    {ACT_COLLAPSE_DIRECT, PTOP_COLLAPSE_DIRECT_RECURSION},
};

static bool spell_argument(const struct side *side, enum ptop_transform_kind kind,
                           const struct ptop_path *path, struct ptop_buffer *out,
                           struct ptop_error *err) {
    const struct ptop_profile *profile = side->profile;
    const struct ptop_node node = side_node(side, side->cursor);
    const char *library = ptop_function_library(profile, node.function);
    switch (ptop_transform_table[kind].argument) {
    case PTOP_ARGUMENT_FUNCTIONS:
        return ptop_selector_spell(profile, path->at, path->len, out, err);
    case PTOP_ARGUMENT_CATEGORY:
        return ptop_buffer_printf(out, err, "%s", ptop_category_name(profile, node.category));
    case PTOP_ARGUMENT_RESOURCE:
        if (!*library)
            return REFUSE(err, "%.200s belongs to no library",
                          ptop_function_name(profile, node.function));
        return ptop_buffer_printf(out, err, "%s", library);
    default:
        return ptop_selector_spell(profile, &node.function, 1, out, err);
    }
}

/* The part of the cursor's path that leads to it after the transform. */
static struct ptop_path path_after(enum ptop_transform_kind kind, struct ptop_path path) {
    const bool becomes_root = kind == PTOP_FOCUS_SUBTREE || kind == PTOP_FOCUS_SUBTREE_INVERTED ||
                              kind == PTOP_FOCUS_SELF ||
                              (kind == PTOP_FOCUS_FUNCTION && !path.inverted);
    if (becomes_root) {
        path.at += path.len - 1;
        path.len = 1;
    } else if (kind == PTOP_MERGE_CALL_NODE) {
        path.len--;
    }
    return path;
}

static bool push_transform(struct workspace *workspace, enum ptop_transform_kind kind,
                           const struct ptop_path *path, struct ptop_text argument,
                           struct ptop_error *err) {
    struct ptop_query draft;
    TRY(workspace_draft(workspace, &draft, err));
    const enum ptop_implementation implementation =
        ptop_transform_table[kind].takes_implementation ? draft.implementation : PTOP_COMBINED;
    const bool edited = ptop_query_push(&draft, kind, implementation, argument, err);
    if (edited && ptop_transform_table[kind].takes_implementation)
        draft.transforms.at[draft.transforms.len - 1].own_code = draft.own_code;
    const struct ptop_path aim = path_after(kind, *path);
    TRY(workspace_commit(workspace, &draft, edited, &aim, err));
    workspace->cursor_is_chosen = true;
    struct side *side = workspace_calls(workspace);
    return aim.len != 1 || path->inverted ||
           expansion_set(&side->expansion, side->cursor, true, err);
}

static bool suits_root(enum ptop_transform_kind kind) {
    return kind == PTOP_FOCUS_FUNCTION || kind == PTOP_FOCUS_SUBTREE ||
           kind == PTOP_DROP_FUNCTION || kind == PTOP_COLLAPSE_FUNCTION_SUBTREE;
}

static bool transform_cursor(struct workspace *workspace, enum ptop_transform_kind kind,
                             struct ptop_error *err) {
    const struct side *side = workspace_calls(workspace);
    const bool inverted = side->result->inverted;
    if (side->cursor.i == 0)
        return REFUSE(err, "there is no function to act on");
    const uint32_t flags =
        side->profile->functions.at[side_node(side, side->cursor).function.i].flags;
    if ((flags & PTOP_FUNCTION_ROOT) && !suits_root(kind))
        return REFUSE(err, "the root of a split can only be focused on, dropped or collapsed");
    if (inverted && kind == PTOP_MERGE_CALL_NODE)
        return REFUSE(err, "a node of an inverted tree stands for many calls: merge the function, "
                           "or invert back first");
    if (inverted && kind == PTOP_FOCUS_SUBTREE)
        kind = PTOP_FOCUS_SUBTREE_INVERTED;
    struct ptop_path path = {0};
    struct ptop_buffer argument = {0};
    const bool ok = ptop_path_of_node(side->tree, inverted, side->cursor, &path, err) &&
                    spell_argument(side, kind, &path, &argument, err) &&
                    push_transform(workspace, kind, &path, ptop_buffer_text(&argument), err);
    free(path.at);
    ptop_buffer_free(&argument);
    return ok;
}

static bool next_implementation(struct workspace *workspace, struct ptop_error *err) {
    const enum ptop_implementation now = workspace_query(workspace)->implementation;
    const char *next = ptop_implementation_name(now == PTOP_COMBINED ? PTOP_JS : PTOP_NATIVE);
    return workspace_set(workspace, PTOP_OPTION_IMPLEMENTATION, now == PTOP_NATIVE ? NULL : next,
                         err);
}

static bool next_grouping(struct workspace *workspace, struct ptop_error *err) {
    const enum ptop_grouping next =
        (workspace_query(workspace)->group_by + 1) % PTOP_GROUPING_COUNT;
    return workspace_set(workspace, PTOP_OPTION_GROUP_BY, ptop_grouping_name(next), err);
}

static bool next_split(struct workspace *workspace, struct ptop_error *err) {
    const enum ptop_split_kind next = ptop_query_split(workspace_query(workspace)).kind + 1;
    return workspace_set(workspace, PTOP_OPTION_SPLIT_BY,
                         next < PTOP_SPLIT_BY_LABEL ? ptop_split_name(next) : NULL, err);
}

static bool toggle_inlined(struct workspace *workspace, struct ptop_error *err) {
    struct ptop_query draft;
    TRY(workspace_draft(workspace, &draft, err));
    const uint32_t before = draft.transforms.len;
    for (uint32_t i = before; i-- > 0;)
        if (draft.transforms.at[i].kind == PTOP_MERGE_INLINED)
            ptop_query_remove_transform(&draft, i);
    const bool edited =
        draft.transforms.len < before ||
        ptop_query_push(&draft, PTOP_MERGE_INLINED, PTOP_COMBINED, ptop_text_of(""), err);
    return workspace_commit(workspace, &draft, edited, NULL, err);
}

static bool toggle_idle(struct workspace *workspace, struct ptop_error *err) {
    const bool hidden = workspace_query(workspace)->hide_idle;
    if (!hidden && ptop_idle_category(workspace_side(workspace)->profile).i == 0 &&
        (!workspace->pairing ||
         ptop_idle_category(workspace_other_side(workspace)->profile).i == 0))
        return REFUSE(err, "this capture has no idle samples");
    return workspace_set(workspace, PTOP_OPTION_HIDE_IDLE, hidden ? NULL : "", err);
}

static bool step_frame(struct workspace *workspace, int step, struct ptop_error *err) {
    const struct ptop_frame_list *frames = &workspace_side(workspace)->frames;
    const uint64_t id = workspace_query(workspace)->frame_id;
    if (id == 0)
        return REFUSE(err, "not within a frame: open one from Frames first");
    for (int64_t row = (int64_t)ptop_frame_list_find(frames, id) + step;
         row >= 0 && row < frames->entries.len; row += step)
        if (frames->entries.at[row].is_kept)
            return workspace_enter_frame(workspace, frames->entries.at[row].id, err);
    return REFUSE(err, "this is the %s frame", step > 0 ? "last" : "first");
}

static bool go_to_hottest(struct workspace *workspace, struct ptop_error *err) {
    ptop_node_id hottest;
    struct side *side = workspace_calls(workspace);
    return side_open_hot_path(side, side->cursor, &hottest, err) &&
           workspace_jump(workspace, hottest, err);
}

enum reaction query_keys_act(struct workspace *workspace, enum action_id action,
                             struct ptop_error *err) {
    for (size_t i = 0; i < PTOP_COUNT(transform_keys); i++)
        if (transform_keys[i].action == action)
            return done_if(transform_cursor(workspace, transform_keys[i].kind, err));
    switch (action) {
    case ACT_INVERT:
        return done_if(workspace_set(workspace, PTOP_OPTION_INVERT,
                                     workspace_query(workspace)->invert ? NULL : "", err));
    case ACT_IMPLEMENTATION:
        return done_if(next_implementation(workspace, err));
    case ACT_OWN_CODE:
        return done_if(workspace_set(workspace, PTOP_OPTION_OWN_CODE,
                                     workspace_query(workspace)->own_code ? NULL : "", err));
    case ACT_GROUP_BY:
        return done_if(next_grouping(workspace, err));
    case ACT_SPLIT_BY:
        return done_if(next_split(workspace, err));
    case ACT_MERGE_INLINED:
        return done_if(toggle_inlined(workspace, err));
    case ACT_HIDE_IDLE:
        return done_if(toggle_idle(workspace, err));
    case ACT_UNDO:
        return done_if(workspace_undo(workspace, err));
    case ACT_REDO:
        return done_if(workspace_redo(workspace, err));
    case ACT_PREVIOUS_FRAME:
    case ACT_NEXT_FRAME:
        return done_if(step_frame(workspace, action == ACT_NEXT_FRAME ? 1 : -1, err));
    case ACT_FIND_PREVIOUS:
    case ACT_FIND_NEXT:
        return done_if(workspace_next_match(workspace, action == ACT_FIND_NEXT ? 1 : -1, err));
    case ACT_HOTTEST:
        return done_if(go_to_hottest(workspace, err));
    default:
        return REACTION_IGNORED;
    }
}
