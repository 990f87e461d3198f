#include "tui/viewer/compare_keys.h"

/* Passes over figures per frame when a side has no frames. */
static bool next_mode(struct workspace *workspace, struct ptop_error *err) {
    struct ptop_compare_options options = workspace->pairing->options;
    const struct ptop_compare_basis *basis = ptop_comparison_basis(workspace->pairing->comparison);
    if (!basis->is_comparable)
        return REFUSE(err, "the units differ, so only shares can be compared");
    const bool has_frames = basis->frames[PTOP_LEFT] && basis->frames[PTOP_RIGHT];
    if (basis->mode == PTOP_COMPARE_SHARE)
        options.mode = PTOP_COMPARE_ABSOLUTE;
    else if (basis->mode == PTOP_COMPARE_ABSOLUTE && has_frames)
        options.mode = PTOP_COMPARE_PER_FRAME;
    else
        options.mode = PTOP_COMPARE_SHARE;
    return workspace_compare_by(workspace, options, err);
}

static bool other_order(struct workspace *workspace, struct ptop_error *err) {
    struct ptop_compare_options options = workspace->pairing->options;
    const bool by_weight = options.order == PTOP_ORDER_BY_DELTA;
    options.order = by_weight ? PTOP_ORDER_BY_WEIGHT : PTOP_ORDER_BY_DELTA;
    workspace_say(workspace, TONE_PLAIN, by_weight ? "heaviest first" : "largest change first");
    return workspace_compare_by(workspace, options, err);
}

enum reaction compare_keys_act(struct workspace *workspace, enum action_id action,
                               struct ptop_error *err) {
    const bool is_for_two = action == ACT_COMPARE_MODE || action == ACT_COMPARE_ORDER ||
                            action == ACT_SPLIT || action == ACT_SWITCH_SIDE;
    if (!workspace->pairing)
        return is_for_two ? done_if(REFUSE(err, "this key is for two captures: ptop LEFT RIGHT"))
                          : REACTION_IGNORED;
    if (action == ACT_COMPARE_MODE)
        return done_if(next_mode(workspace, err));
    if (action == ACT_COMPARE_ORDER || action == ACT_SORT || action == ACT_NEXT_ORDER)
        return done_if(other_order(workspace, err));
    return REACTION_IGNORED;
}
