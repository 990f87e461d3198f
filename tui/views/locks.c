/* tui/views/locks.c: the locks that were waited for, and under them who waited and who held one. */
#include <stdio.h>

#include "core/model/lock_model.h"
#include "tui/text/lock_text.h"
#include "tui/views/view.h"
#include "tui/widgets/sheet.h"

enum { FIGURE_COLUMNS = 10, TOTAL_COLUMNS = 7, MOST_ROWS = 1000 };

struct locks {
    /* What the list was made from. */
    const struct ptop_profile *profile;
    uint64_t revision;

    struct ptop_locks found;
    struct list list;
    struct sheet details;
    uint32_t described; /* the row that `details` is of, or PTOP_NO_ROW */
    bool details_fill_view;
    struct canvas body, header, edge, details_area, status;
};

static const struct ptop_lock *selected(const struct locks *view) {
    return view->list.cursor < view->found.locks.len ? &view->found.locks.at[view->list.cursor]
                                                     : NULL;
}

static bool show(void *state, struct workspace *workspace, struct ptop_error *err) {
    (void)state;
    const struct ptop_profile *profile = workspace_side(workspace)->profile;
    return ptop_has_lock_waits(profile) ||
           REFUSE(err, "%s",
                  ptop_has_lock_measure(profile) ? "no thread has waited for a lock"
                                                 : "only ptop record --locks records lock waits");
}

static bool catch_up(struct locks *view, const struct workspace *workspace,
                     struct ptop_error *err) {
    const struct side *side = workspace_side(workspace);
    if (view->profile == side->profile && view->revision == side->revision)
        return true;
    const struct ptop_lock aim = selected(view) ? *selected(view) : (struct ptop_lock){0};
    view->profile = NULL;
    TRY(ptop_locks_fill(&view->found, side->profile, workspace_side_query(workspace),
                        &side->result->scope, err));
    view->list.cursor = 0;
    for (uint32_t row = 0; row < view->found.locks.len; row++)
        if (view->found.locks.at[row].location.i == aim.location.i &&
            view->found.locks.at[row].pid.i == aim.pid.i)
            view->list.cursor = row;
    view->described = PTOP_NO_ROW;
    view->profile = side->profile;
    view->revision = side->revision;
    return true;
}

static bool describe_site(struct locks *view, const struct ptop_lock_site *site,
                          struct ptop_error *err) {
    enum { MARGINS = 6 };
    struct sheet *sheet = &view->details;
    const struct ptop_lock_party *party = &view->found.parties.at[site->party];
    const struct ptop_wait_figures figures = site->figures;
    const bool has_count = party->role == PTOP_LOCK_WAITER;
    char label[3 * sizeof(struct quantity)];
    snprintf(
        label, sizeof label, "%*s%*s%*s", TOTAL_COLUMNS, quantity_time((double)figures.total).text,
        FIGURE_COLUMNS * has_count, has_count ? quantity_count((double)figures.count).text : "",
        FIGURE_COLUMNS * has_count, has_count ? quantity_time((double)figures.longest).text : "");
    const int room = sheet->width - sheet->label_width - MARGINS;
    sheet->role = sheet->label_role = ROLE_PLAIN;
    TRY(sheet_entry(sheet, label, err, "%s",
                    lock_site_place(view->profile, &view->found, site, room).text));
    sheet->role = party->is_deadlock ? ROLE_BAD : ROLE_WARNING;
    return party->role != PTOP_LOCK_UNFINISHED ||
           sheet_entry(sheet, "", err, "%s", lock_blocker(view->profile, party).text);
}

/* Each role has its share of the rows, or the waiters would push the holders out of sight. */
static bool describe(struct locks *view, const struct ptop_lock *lock, struct ptop_error *err) {
    enum { SPARE_ROWS = 3 }; /* for an entry that wraps, and the count of the rest */
    struct sheet *sheet = &view->details;
    int roles_left = 0;
    for (enum ptop_lock_role role = 0; role < PTOP_LOCK_ROLES; role++)
        roles_left += ptop_lock_party_count(lock, role) != 0;
    sheet_begin(sheet, view->details_area.width);
    for (enum ptop_lock_role role = 0; role < PTOP_LOCK_ROLES; role++) {
        const struct ptop_lock_site *sites = &view->found.sites.at[lock->sites[role].first];
        const uint32_t count = ptop_lock_site_count(lock, role);
        if (count == 0)
            continue;
        const int used = (int)sheet->lines.len;
        const int end = used + (view->details_fill_view
                                    ? MOST_ROWS
                                    : (view->details_area.height - used) / PTOP_MAX(roles_left, 1));
        roles_left--;
        TRY(sheet_heading(sheet, lock_role_title(role), err));
        sheet_set_label_width(sheet, TOTAL_COLUMNS +
                                         (role == PTOP_LOCK_UNFINISHED ? 0 : 2 * FIGURE_COLUMNS));
        uint32_t shown = 0;
        do
            TRY(describe_site(view, &sites[shown++], err));
        while (shown < count && (int)sheet->lines.len + SPARE_ROWS <= end);
        sheet->role = ROLE_QUIET;
        TRY(shown == count ||
            sheet_entry(sheet, "", err, "and %s more", quantity_count(count - shown).text));
    }
    return true;
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    enum { ROOM_FOR_DETAILS = 8 };
    struct locks *view = state;
    TRY(catch_up(view, workspace, err));
    const uint32_t count = view->found.locks.len, previous = view->described;
    const struct canvas before = view->details_area;
    view->details_fill_view &= count > 0;
    view->status = canvas_take_bottom(&area, area.height > 3);
    view->body = area;
    view->header = canvas_take_top(&area, area.height > 2);
    const int rows = view->details_fill_view ? 1
                     : area.height < ROOM_FOR_DETAILS
                         ? area.height
                         : (int)PTOP_MIN(count, (uint32_t)area.height / 3);
    list_layout(&view->list, canvas_take_top(&area, rows), count);
    view->edge = canvas_take_top(&area, 1);
    view->details_area = area;
    if (count == 0)
        return true;
    if (previous != view->list.cursor || before.width != area.width || before.height != area.height)
        TRY(describe(view, selected(view), err));
    if (previous != view->list.cursor && previous != PTOP_NO_ROW)
        view->details.list.cursor = 0;
    view->described = view->list.cursor;
    sheet_layout(&view->details, area);
    return true;
}

static void draw_lock(const struct locks *view, uint32_t row, int bar) {
    const struct ptop_profile *profile = view->profile;
    const struct ptop_lock *lock = &view->found.locks.at[row];
    const struct ptop_wait_figures figures = lock->figures;
    struct pen pen = list_pen(&view->list, row);
    pen_right(&pen, ROLE_PLAIN, FIGURE_COLUMNS, quantity_time((double)figures.total).text);
    pen_right(&pen, ROLE_PLAIN, FIGURE_COLUMNS, quantity_count((double)figures.count).text);
    pen_right(&pen, ROLE_PLAIN, FIGURE_COLUMNS, quantity_time((double)figures.longest).text);
    pen_put(&pen, ROLE_PLAIN, "  ");
    if (bar) {
        pen_bar(&pen, role_in_color(ROLE_INK, PTOP_COLOR_RED), bar, 0,
                (double)figures.total / (double)PTOP_MAX(view->found.figures.total, 1));
        pen_put(&pen, ROLE_PLAIN, "  ");
    }
    pen_name(&pen, ROLE_PLAIN, ptop_function_name(profile, ptop_lock_function(profile, lock)));
    pen_format(&pen,
               lock->is_deadlocked                                 ? ROLE_BAD
               : ptop_lock_party_count(lock, PTOP_LOCK_UNFINISHED) ? ROLE_WARNING
                                                                   : ROLE_QUIET,
               "  %s", lock_remark(profile, &view->found, lock).text);
    pen_finish(&pen, ROLE_PLAIN);
}

static void draw(const void *state, const struct workspace *workspace) {
    enum { ROOM_FOR_BARS = 80 };
    (void)workspace;
    const struct locks *view = state;
    if (view->found.locks.len == 0) {
        canvas_center(view->body, view->body.height / 2, ROLE_QUIET,
                      "The query keeps no lock waits.");
        return;
    }
    const int bar = view->body.width >= ROOM_FOR_BARS ? view->body.width / 10 : 0;
    struct pen pen = canvas_pen(view->header, 0);
    pen_right(&pen, ROLE_STRONG, FIGURE_COLUMNS, "Total");
    pen_right(&pen, ROLE_QUIET, FIGURE_COLUMNS, "Waits");
    pen_right(&pen, ROLE_QUIET, FIGURE_COLUMNS, "Longest");
    pen_take(&pen, bar ? bar + 2 : 0);
    pen_put(&pen, ROLE_QUIET, "  Lock");
    for (uint32_t row = view->list.top; row < list_end(&view->list); row++)
        draw_lock(view, row, bar);
    list_draw_scrollbar(&view->list);
    pen = canvas_pen(view->edge, 0);
    pen_repeat(&pen, ROLE_QUIET, "─", view->edge.width);
    if (view->details_area.height)
        sheet_draw(&view->details);
    pen = canvas_pen(view->status, 0);
    pen_format(&pen, ROLE_QUIET, " %s%s", lock_totals(&view->found).text,
               workspace_query(workspace)->threads.len == 0 ? " · on all threads" : "");
}

/* Inverted, the tree has the locks for its roots. */
static enum reaction show_stacks(const struct locks *view, struct workspace *workspace,
                                 enum ptop_lock_role role, struct ptop_error *err) {
    const struct ptop_lock *lock = selected(view);
    if (!lock || ptop_lock_party_count(lock, role) == 0)
        return done_if(
            REFUSE(err, "%s",
                   lock ? "no thread was seen to unlock this lock" : "there is no lock to act on"));
    const bool of_holders = role == PTOP_LOCK_HOLDER;
    struct ptop_query draft;
    if (!workspace_draft(workspace, &draft, err))
        return REACTION_FAILED;
    if (of_holders)
        ptop_query_clear(&draft, PTOP_OPTION_THREAD);
    draft.invert = true;
    const bool edited =
        ptop_query_set(&draft, PTOP_OPTION_MEASURE,
                       of_holders ? PTOP_LOCK_HELD_MEASURE : PTOP_LOCK_WAIT_MEASURE, err);
    if (!workspace_commit(workspace, &draft, edited, NULL, err))
        return REACTION_FAILED;
    struct side *side = workspace_side_mut(workspace);
    ptop_node_id root, hottest;
    /* With two captures the cursor is in their union, which numbers its functions apart. */
    const bool ok = workspace->pairing ||
                    (ptop_tree_find_function(side->result, side->tree,
                                             ptop_lock_function(side->profile, lock), &root, err) &&
                     workspace_jump(workspace, root, err) &&
                     side_open_hot_path(side, side->cursor, &hottest, err));
    return ok ? REACTION_SHOW_TREE : REACTION_FAILED;
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    struct locks *view = state;
    if (action == ACT_LOCK_WAITERS || action == ACT_LOCK_HOLDERS)
        return show_stacks(view, workspace,
                           action == ACT_LOCK_WAITERS ? PTOP_LOCK_WAITER : PTOP_LOCK_HOLDER, err);
    if (action == ACT_LOCK_DETAILS || (action == ACT_BACK && view->details_fill_view)) {
        view->details_fill_view = !view->details_fill_view;
        view->details.list.cursor = 0;
        view->described = PTOP_NO_ROW;
        return REACTION_DONE;
    }
    const bool moved =
        view->details_fill_view ? sheet_act(&view->details, action) : list_act(&view->list, action);
    return moved ? REACTION_DONE : REACTION_IGNORED;
}

static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    struct locks *view = state;
    if (view->details_fill_view || canvas_holds(view->details_area, mouse->x, mouse->y))
        sheet_point(&view->details, mouse);
    else if (list_point(&view->list, mouse) == LIST_CLICKED_CURSOR)
        return act(state, workspace, ACT_LOCK_WAITERS, err);
    return REACTION_DONE;
}

static void release(void *state) {
    struct locks *view = state;
    ptop_locks_free(&view->found);
    sheet_free(&view->details);
}

static const enum action_id footer[] = {ACT_LOCK_WAITERS, ACT_LOCK_HOLDERS, ACT_LOCK_DETAILS,
                                        ACT_THREADS, ACT_NONE};

const struct view_ops locks_view = {
    .name = "Locks",
    .context = IN_LOCKS,
    .shown_by = ACT_SHOW_LOCKS,
    .footer = footer,
    .state_size = sizeof(struct locks),
    .show = show,
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
    .release = release,
};
