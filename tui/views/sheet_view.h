/* tui/views/sheet_view.h: the operations of a view whose state begins with a sheet. */
#ifndef PTOP_TUI_VIEWS_SHEET_VIEW_H
#define PTOP_TUI_VIEWS_SHEET_VIEW_H

#include "tui/views/view.h"
#include "tui/widgets/sheet.h"

void sheet_view_draw(const void *state, const struct workspace *workspace);
enum reaction sheet_view_act(void *state, struct workspace *workspace, enum action_id action,
                             struct ptop_error *err);
enum reaction sheet_view_point(void *state, struct workspace *workspace,
                               const struct user_input *mouse, struct ptop_error *err);
void sheet_view_release(void *state);

#endif
