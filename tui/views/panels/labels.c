/* tui/views/panels/labels.c: the label picker, with what each value weighs. */
#include <math.h>
#include <stdlib.h>

#include "core/calls/label_table.h"
#include "core/query/label_filter.h"
#include "tui/text/quantity.h"
#include "tui/views/view.h"
#include "tui/widgets/list.h"

enum {
    MARK_COLUMNS = 5,
    KEY_COLUMNS = 18,
    WEIGHT_COLUMNS = 10,
    PERCENT_COLUMNS = 7,
    BAR_COLUMNS = 12
};

struct labels {
    struct ptop_label_table table;
    const struct side *side; /* that the table is of */
    uint64_t revision;
    struct canvas header;
    struct list list;
};

static bool weigh(struct labels *view, const struct side *side, struct ptop_error *err) {
    if (view->side == side && view->revision == side->revision)
        return true;
    view->side = NULL;
    free(view->table.at);
    TRY(ptop_label_table_build(side->result, &view->table, err));
    view->side = side;
    view->revision = side->revision;
    return true;
}

static bool show(void *state, struct workspace *workspace, struct ptop_error *err) {
    struct labels *view = state;
    TRY(weigh(view, workspace_side(workspace), err));
    return view->table.len || REFUSE(err, "no sample here has a label");
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    struct labels *view = state;
    TRY(weigh(view, workspace_side(workspace), err));
    view->header = canvas_take_top(&area, area.height > 2);
    list_layout(&view->list, area, view->table.len);
    view->header.width = view->list.rows.width;
    return true;
}

static struct ptop_label_term term_at(const struct ptop_query *query, uint32_t position) {
    struct ptop_label_term term;
    ptop_label_term_parse(ptop_text_of(query->labels.at[position]), &term);
    return term;
}

/* The query's term for exactly this label, or PTOP_NO_ROW. */
static uint32_t find_term(const struct ptop_query *query, const struct ptop_label_row *row) {
    for (uint32_t i = 0; i < query->labels.len; i++)
        if (ptop_text_is(term_at(query, i).key, row->key) &&
            ptop_text_is(term_at(query, i).value, row->value))
            return i;
    return PTOP_NO_ROW;
}

struct cells {
    const char *mark, *key, *value, *unit, *weight, *percent, *kept;
    double share;
};

static void draw_cells(struct pen pen, enum role role, struct cells cells) {
    enum { FOR_BAR = 76 };
    const int bar = pen_room(&pen) >= FOR_BAR ? BAR_COLUMNS : 0;
    pen_format(&pen, role, "%-*s", MARK_COLUMNS, cells.mark);
    pen_right(&pen, role, WEIGHT_COLUMNS, cells.weight);
    pen_right(&pen, role, PERCENT_COLUMNS, cells.percent);
    pen_right(&pen, ROLE_QUIET, WEIGHT_COLUMNS, cells.kept);
    pen_put(&pen, role, "  ");
    pen_bar(&pen, role_in_color(ROLE_INK, PTOP_COLOR_CYAN), bar, 0, cells.share);
    struct pen key = pen_take(&pen, PTOP_MIN(KEY_COLUMNS, pen_room(&pen) / 2));
    pen_format(&key, ROLE_QUIET, " %s", cells.key);
    pen_finish(&key, role);
    pen_format(&pen, role, " %s", cells.value);
    pen_format(&pen, ROLE_QUIET, " %s", cells.unit);
    pen_finish(&pen, role);
}

static void draw(const void *state, const struct workspace *workspace) {
    const struct labels *view = state;
    const struct ptop_result *result = workspace_side(workspace)->result;
    const struct ptop_query *query = workspace_query(workspace);
    const enum ptop_unit unit = result->scope.measure.unit;
    const double whole = result->scope_weight;
    draw_cells(canvas_pen(view->header, 0), ROLE_QUIET,
               (struct cells){"", "Label", "Value", "", "Weight", "%", "Kept", 0});
    for (uint32_t i = view->list.top; i < list_end(&view->list); i++) {
        const struct ptop_label_row *row = &view->table.at[i];
        const uint32_t term = find_term(query, row);
        const char *mark = term == PTOP_NO_ROW             ? " [ ]"
                           : term_at(query, term).excludes ? " [-]"
                                                           : " [x]";
        draw_cells(list_pen(&view->list, i), ROLE_PLAIN,
                   (struct cells){
                       mark, row->key, row->value, row->unit, quantity_of(row->weight, unit).text,
                       quantity_percent(row->weight, whole).text, quantity_of(row->kept, unit).text,
                       whole != 0 ? fmin(1, fabs(row->weight / whole)) : 0});
    }
    list_draw_scrollbar(&view->list);
}

/* Picking replaces the other terms of the key. The other actions take back their own earlier term.
 */
static bool edit(struct ptop_query *draft, enum action_id action, const struct ptop_label_row *row,
                 struct ptop_buffer *text, struct ptop_error *err) {
    if (action == ACT_SPLIT_BY_LABEL)
        return ptop_buffer_printf(text, err, "%s%s", ptop_split_name(PTOP_SPLIT_BY_LABEL),
                                  row->key) &&
               ptop_query_set(draft, PTOP_OPTION_SPLIT_BY, text->at, err);
    const bool excludes = action == ACT_DROP_LABEL;
    const uint32_t known = find_term(draft, row);
    const bool takes_back = action != ACT_PICK_LABEL && known != PTOP_NO_ROW &&
                            term_at(draft, known).excludes == excludes;
    for (uint32_t i = draft->labels.len; i-- > 0;)
        if (i == known ||
            (action == ACT_PICK_LABEL && ptop_text_is(term_at(draft, i).key, row->key)))
            ptop_query_remove_label(draft, i);
    return takes_back ||
           (ptop_buffer_printf(text, err, "%s%s=%s", row->key, excludes ? "!" : "", row->value) &&
            ptop_query_set(draft, PTOP_OPTION_LABEL, text->at, err));
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    struct labels *view = state;
    const bool closes = action == ACT_PICK_LABEL || action == ACT_SPLIT_BY_LABEL;
    if (!view->table.len || (!closes && action != ACT_MARK_LABEL && action != ACT_DROP_LABEL))
        return list_act(&view->list, action) ? REACTION_DONE : REACTION_IGNORED;
    struct ptop_query draft;
    struct ptop_buffer text = {0};
    const bool ok =
        workspace_draft(workspace, &draft, err) &&
        workspace_commit(workspace, &draft,
                         edit(&draft, action, &view->table.at[view->list.cursor], &text, err), NULL,
                         err);
    ptop_buffer_free(&text);
    return ok && closes ? REACTION_CLOSE_PANEL : done_if(ok);
}

static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    struct labels *view = state;
    return list_point(&view->list, mouse) == LIST_CLICKED_CURSOR
               ? act(state, workspace, ACT_MARK_LABEL, err)
               : REACTION_DONE;
}

static void release(void *state) {
    const struct labels *view = state;
    free(view->table.at);
}

static const enum action_id footer[] = {ACT_PICK_LABEL, ACT_MARK_LABEL, ACT_DROP_LABEL,
                                        ACT_SPLIT_BY_LABEL, ACT_NONE};

const struct view_ops labels_panel = {
    .name = "Labels",
    .context = IN_LABELS,
    .shown_by = ACT_LABELS,
    .footer = footer,
    .state_size = sizeof(struct labels),
    .show = show,
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
    .release = release,
};
