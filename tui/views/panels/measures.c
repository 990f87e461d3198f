/* tui/views/panels/measures.c: the measure picker, with what each weighs on the selected threads.
 */
#include <stdlib.h>

#include "core/query/measure_total.h"
#include "tui/text/quantity.h"
#include "tui/views/view.h"
#include "tui/widgets/list.h"

enum { MARK_COLUMNS = 5, NAME_COLUMNS = 24, FIGURE_COLUMNS = 11 };

struct measures {
    PTOP_ARRAY(struct ptop_measure_total) loads; /* by measure */
    uint64_t revision;                           /* of the side that they are of */
    struct canvas header;
    struct list list;
};

static bool weigh(struct measures *view, const struct side *side, struct ptop_error *err) {
    const struct ptop_profile *profile = side->profile;
    const struct ptop_scope *scope = &side->result->scope;
    view->loads.len = 0;
    for (ptop_measure_id measure = {0}; measure.i < profile->measures.len; measure.i++)
        TRY(PTOP_PUSH(&view->loads, err, ptop_measure_total(profile, scope, measure)));
    view->revision = side->revision;
    return true;
}

static bool show(void *state, struct workspace *workspace, struct ptop_error *err) {
    struct measures *view = state;
    const struct side *side = workspace_side(workspace);
    if (side->profile->measures.len == 0)
        return REFUSE(err, "this capture has no samples or spans");
    view->list.cursor = side->result->scope.measure_id.i;
    return weigh(view, side, err);
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    struct measures *view = state;
    TRY(view->revision == workspace_side(workspace)->revision ||
        weigh(view, workspace_side(workspace), err));
    view->header = canvas_take_top(&area, area.height > 2);
    list_layout(&view->list, area, view->loads.len);
    return true;
}

struct cells {
    const char *mark, *name, *weight, *events, *kind, *plural;
};

static void draw_cells(struct pen pen, enum role role, struct cells cells) {
    pen_format(&pen, role, "%-*s", MARK_COLUMNS, cells.mark);
    struct pen name = pen_take(&pen, PTOP_MIN(NAME_COLUMNS, pen_room(&pen) / 2));
    pen_put(&name, role, cells.name);
    pen_finish(&name, role);
    pen_right(&pen, role, FIGURE_COLUMNS, cells.weight);
    pen_right(&pen, ROLE_QUIET, FIGURE_COLUMNS, cells.events);
    pen_format(&pen, ROLE_QUIET, " %s%s", cells.kind, cells.plural);
    pen_finish(&pen, role);
}

static void draw(const void *state, const struct workspace *workspace) {
    const struct measures *view = state;
    const struct ptop_profile *profile = workspace_side(workspace)->profile;
    draw_cells(canvas_pen(view->header, 0), ROLE_QUIET,
               (struct cells){"", "Measure", "Weight", "Events", "", ""});
    for (uint32_t row = view->list.top; row < list_end(&view->list); row++) {
        const struct ptop_measure *measure = &profile->measures.at[row];
        const struct ptop_measure_total load = view->loads.at[row];
        const bool is_current = row == workspace_side(workspace)->result->scope.measure_id.i;
        draw_cells(list_pen(&view->list, row), load.events > 0 ? ROLE_PLAIN : ROLE_QUIET,
                   (struct cells){is_current ? " (*)" : " ( )", ptop_string(profile, measure->name),
                                  quantity_of(load.weight, measure->unit).text,
                                  quantity_count((double)load.events).text,
                                  measure->kind == PTOP_SPANS ? "span" : "sample",
                                  plural(load.events)});
    }
    list_draw_scrollbar(&view->list);
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    struct measures *view = state;
    if (action != ACT_PICK_MEASURE)
        return list_act(&view->list, action) ? REACTION_DONE : REACTION_IGNORED;
    const struct ptop_profile *profile = workspace_side(workspace)->profile;
    const char *name = ptop_string(profile, profile->measures.at[view->list.cursor].name);
    return workspace_set(workspace, PTOP_OPTION_MEASURE, name, err) ? REACTION_CLOSE_PANEL
                                                                    : REACTION_FAILED;
}

static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    struct measures *view = state;
    return list_point(&view->list, mouse) == LIST_CLICKED_CURSOR
               ? act(state, workspace, ACT_PICK_MEASURE, err)
               : REACTION_DONE;
}

static void release(void *state) {
    const struct measures *view = state;
    free(view->loads.at);
}

static const enum action_id footer[] = {ACT_PICK_MEASURE, ACT_NONE};

const struct view_ops measures_panel = {
    .name = "Measures",
    .context = IN_MEASURES,
    .shown_by = ACT_MEASURES,
    .footer = footer,
    .state_size = sizeof(struct measures),
    .show = show,
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
    .release = release,
};
