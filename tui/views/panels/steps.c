/* tui/views/panels/steps.c: the transform stack, from which any step can be removed. */
#include "tui/state/steps.h"
#include "tui/views/view.h"
#include "tui/widgets/list.h"

struct steps {
    struct list list;
    struct canvas detail;
};

static bool show(void *state, struct workspace *workspace, struct ptop_error *err) {
    struct steps *steps = state;
    (void)err;
    steps->list.cursor = steps_count(workspace_query(workspace));
    return true;
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    struct steps *steps = state;
    (void)err;
    canvas_take_top(&area, area.height > 4);
    steps->detail = canvas_take_bottom(&area, area.height / 3);
    canvas_take_left(&steps->detail, 1);
    list_layout(&steps->list, area, steps_count(workspace_query(workspace)));
    return true;
}

static void draw_row(const struct steps *steps, const struct ptop_query *query, uint32_t row) {
    const struct step step = steps_get(query, row);
    struct pen pen = list_pen(&steps->list, row);
    pen_format(&pen, ROLE_QUIET, " %3u  ", row + 1);
    pen_format(&pen, ROLE_PLAIN, "%s ", step.verb);
    pen_format(&pen, ROLE_STRONG, "%s%.*s", step.detail, PTOP_TEXT_ARG(step.subject));
    pen_finish(&pen, ROLE_PLAIN);
}

static void draw_detail(struct canvas area, const struct ptop_query *query, struct step step) {
    struct pen pen = canvas_pen(canvas_take_top(&area, 1), 0);
    if (step.option != PTOP_OPTION_TRANSFORM) {
        pen_format(&pen, ROLE_ACCENT, "%s  ", ptop_option_table[step.option].name);
        pen_put(&pen, ROLE_QUIET, ptop_option_table[step.option].summary);
        return;
    }
    const struct ptop_transform *transform = &query->transforms.at[step.position];
    const struct ptop_transform_info *info = &ptop_transform_table[transform->kind];
    pen_put(&pen, ROLE_ACCENT, info->name);
    if (transform->implementation != PTOP_COMBINED)
        pen_format(&pen, ROLE_ACCENT, "@%s", ptop_implementation_name(transform->implementation));
    if (transform->own_code)
        pen_put(&pen, ROLE_ACCENT, "@own");
    pen_format(&pen, ROLE_QUIET, " %s  %s", info->placeholder, info->summary);
    canvas_wrap(area, ROLE_PLAIN, ptop_text_of(transform->argument));
}

static void draw(const void *state, const struct workspace *workspace) {
    const struct steps *steps = state;
    const struct ptop_query *query = workspace_query(workspace);
    if (steps->list.count == 0) {
        const int row = steps->list.rows.height / 3;
        canvas_center(steps->list.rows, row, ROLE_STRONG, "No steps");
        canvas_center(steps->list.rows, row + 1, ROLE_QUIET,
                      "Each transform and filter is listed here.");
        return;
    }
    for (uint32_t row = steps->list.top; row < list_end(&steps->list); row++)
        draw_row(steps, query, row);
    list_draw_scrollbar(&steps->list);
    draw_detail(steps->detail, query, steps_get(query, steps->list.cursor));
}

static bool remove_step(struct workspace *workspace, uint32_t position, struct ptop_error *err) {
    struct ptop_query draft;
    TRY(workspace_draft(workspace, &draft, err));
    steps_remove(&draft, position);
    return workspace_commit(workspace, &draft, true, NULL, err);
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    struct steps *steps = state;
    if (action == ACT_REMOVE_STEP && steps->list.count)
        return done_if(remove_step(workspace, steps->list.cursor, err));
    return list_act(&steps->list, action) ? REACTION_DONE : REACTION_IGNORED;
}

static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    struct steps *steps = state;
    (void)workspace;
    (void)err;
    return list_point(&steps->list, mouse) == LIST_MISSED ? REACTION_IGNORED : REACTION_DONE;
}

static const enum action_id footer[] = {ACT_REMOVE_STEP, ACT_UNDO, ACT_REDO, ACT_NONE};

const struct view_ops steps_panel = {
    .name = "Transform stack",
    .context = IN_STEPS,
    .shown_by = ACT_STEPS,
    .footer = footer,
    .state_size = sizeof(struct steps),
    .show = show,
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
};
