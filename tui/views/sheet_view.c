#include "tui/views/sheet_view.h"

void sheet_view_draw(const void *state, const struct workspace *workspace) {
    (void)workspace;
    sheet_draw(state);
}

enum reaction sheet_view_act(void *state, struct workspace *workspace, enum action_id action,
                             struct ptop_error *err) {
    (void)workspace;
    (void)err;
    return sheet_act(state, action) ? REACTION_DONE : REACTION_IGNORED;
}

enum reaction sheet_view_point(void *state, struct workspace *workspace,
                               const struct user_input *mouse, struct ptop_error *err) {
    (void)workspace;
    (void)err;
    sheet_point(state, mouse);
    return REACTION_DONE;
}

void sheet_view_release(void *state) {
    sheet_free(state);
}
