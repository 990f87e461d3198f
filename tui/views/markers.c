/* tui/views/markers.c: the markers of the query's threads and range, one by one or by name. */
#include <stdlib.h>

#include "core/query/marker_search.h"
#include "tui/text/quantity.h"
#include "tui/views/view.h"
#include "tui/widgets/marker_table.h"

struct markers {
    /* What the lists were made from. */
    const struct ptop_profile *profile;
    uint64_t scope_serial;
    struct ptop_buffer search;

    struct ptop_marker_list markers;
    struct marker_table table;
    struct ptop_marker_totals totals;
    struct list total_list;
    ptop_string_id name_at_cursor; /* as of the last layout */
    bool shows_totals, totals_by_count, came_from_totals;

    struct sheet details;
    uint32_t described; /* the row that `details` is of, or PTOP_NO_ROW */
    bool details_fill_view;
    struct canvas status, body, details_area, details_edge;
};

static const struct ptop_marker_entry *selected(const struct markers *view) {
    const uint32_t row = view->table.list.cursor;
    return row < view->markers.len ? &view->markers.at[row] : NULL;
}

/* For a new list or order. Keeps the cursor on `aim` if that is still listed. */
static void aim_at_marker(struct markers *view, struct ptop_marker_entry aim) {
    view->table.list.cursor = 0;
    /* A marker's row falls when older ones are dropped. */
    uint32_t best = 0;
    for (uint32_t row = 0; aim.row != PTOP_NO_ROW && row < view->markers.len; row++) {
        const struct ptop_marker_entry *entry = &view->markers.at[row];
        if (entry->thread.i == aim.thread.i && entry->time.start == aim.time.start &&
            entry->time.end == aim.time.end && entry->row <= aim.row && entry->row >= best) {
            best = entry->row;
            view->table.list.cursor = row;
        }
    }
    marker_table_forget(&view->table);
    view->described = PTOP_NO_ROW;
}

static const struct ptop_marker_entry no_marker = {.row = PTOP_NO_ROW};

static void aim_at_total(struct markers *view, ptop_string_id name) {
    view->total_list.cursor = 0;
    for (uint32_t row = 0; row < view->totals.len; row++)
        if (view->totals.at[row].name.i == name.i)
            view->total_list.cursor = row;
}

/* False when nothing is listed. */
static bool selected_name(const struct markers *view, ptop_string_id *out) {
    if (!view->profile || !selected(view))
        return false;
    *out = view->shows_totals ? view->totals.at[view->total_list.cursor].name
                              : ptop_marker_of(view->profile, *selected(view))->name;
    return true;
}

/* Aside, so that a search that is cancelled leaves the lists as they were. */
static bool fill_lists(struct markers *view, const struct side *side, struct ptop_text search,
                       struct ptop_error *err) {
    struct ptop_marker_list markers = {0};
    struct ptop_marker_totals totals = {0};
    const bool ok =
        ptop_marker_list_fill(&markers, side->profile, &side->result->scope, search, err) &&
        ptop_marker_totals_fill(&totals, side->profile, &markers, err) &&
        ptop_marker_list_sort(&markers, view->table.longest_first, err);
    free(ok ? view->markers.at : markers.at);
    free(ok ? view->totals.at : totals.at);
    TRY(ok);
    view->markers = markers;
    view->totals = totals;
    ptop_marker_totals_sort(&view->totals, view->totals_by_count);
    return true;
}

static bool catch_up(struct markers *view, const struct workspace *workspace,
                     struct ptop_error *err) {
    const struct side *side = workspace_side(workspace);
    const struct ptop_text search = ptop_buffer_text(&workspace->marker_search);
    const bool same_search = ptop_text_equal(search, ptop_buffer_text(&view->search));
    if (view->profile == side->profile && view->scope_serial == side->result->scope_serial &&
        same_search)
        return true;
    const bool same_profile = view->profile == side->profile;
    const struct ptop_marker_entry aim =
        same_profile && selected(view) && (same_search || !search.len) ? *selected(view)
                                                                       : no_marker;
    const ptop_string_id name =
        same_profile && (same_search || !search.len) ? view->name_at_cursor : (ptop_string_id){0};
    TRY(fill_lists(view, side, search, err));
    view->profile = NULL;
    view->search.len = 0;
    TRY(ptop_buffer_append(&view->search, search, err));
    const bool was_described = view->described == view->table.list.cursor;
    aim_at_marker(view, aim);
    const bool is_same_marker = was_described && selected(view) && aim.row == selected(view)->row &&
                                aim.thread.i == selected(view)->thread.i &&
                                aim.time.start == selected(view)->time.start;
    aim_at_total(view, name);
    if (is_same_marker)
        view->described = view->table.list.cursor;
    view->table.shows_threads = side->result->scope.threads.len > 1;
    view->profile = side->profile;
    view->scope_serial = side->result->scope_serial;
    return true;
}

/* Beside the list in a wide window, else under it. */
static void place_details(struct markers *view, struct canvas *area) {
    enum { ROOM_FOR_BESIDE = 140, ROOM_FOR_UNDER = 12 };
    view->details_area = view->details_edge = canvas_take_top(area, 0);
    if (view->shows_totals || view->markers.len == 0)
        return;
    if (view->details_fill_view) {
        view->details_area = canvas_take_top(area, area->height);
    } else if (area->width >= ROOM_FOR_BESIDE) {
        view->details_area = canvas_take_right(area, area->width * 3 / 8);
        view->details_edge = canvas_take_left(&view->details_area, 1);
    } else if (area->height >= ROOM_FOR_UNDER) {
        view->details_area = canvas_take_bottom(area, area->height * 2 / 5);
        view->details_edge = canvas_take_top(&view->details_area, 1);
    }
}

static bool layout_details(struct markers *view, struct ptop_error *err) {
    const uint32_t row = view->table.list.cursor;
    if (view->details_area.height == 0)
        return true;
    if (view->described != row || view->details.width != view->details_area.width) {
        sheet_begin(&view->details, view->details_area.width);
        view->details.list.cursor = 0;
        TRY(marker_describe(&view->details, view->profile, view->markers.at[row], err));
        view->described = row;
    }
    sheet_layout(&view->details, view->details_area);
    return true;
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    struct markers *view = state;
    TRY(catch_up(view, workspace, err));
    view->name_at_cursor.i = 0;
    selected_name(view, &view->name_at_cursor);
    view->details_fill_view &= !view->shows_totals && view->markers.len > 0;
    view->status = canvas_take_bottom(&area, area.height > 3);
    view->body = area;
    place_details(view, &area);
    if (view->shows_totals) {
        view->table.header = canvas_take_top(&area, area.height > 2);
        list_layout(&view->total_list, area, view->totals.len);
        return true;
    }
    return (view->details_fill_view ||
            marker_table_layout(&view->table, view->profile, &view->markers, area, err)) &&
           layout_details(view, err);
}

static const char *why_empty(const struct markers *view, const struct ptop_scope *scope) {
    uint64_t in_capture = 0, on_threads = 0;
    for (uint32_t i = 0; i < view->profile->threads.len; i++)
        in_capture += view->profile->threads.at[i].markers.len;
    for (uint32_t i = 0; i < scope->threads.len; i++)
        on_threads += view->profile->threads.at[scope->threads.at[i].i].markers.len;
    if (on_threads == 0)
        return in_capture ? "Only other threads have markers." : "This capture has no markers.";
    return view->search.len ? "No marker here matches the search." : "No marker is in this range.";
}

static void draw_status(const struct markers *view) {
    const uint32_t count = view->markers.len, names = view->totals.len;
    struct pen pen = canvas_pen(view->status, 0);
    if (view->shows_totals)
        pen_format(&pen, ROLE_QUIET, " %s name%s in", quantity_count(names).text, plural(names));
    else if (count)
        pen_format(&pen, ROLE_QUIET, " %s of", quantity_count(view->table.list.cursor + 1).text);
    pen_format(&pen, ROLE_QUIET, " %s marker%s · %s", quantity_count(count).text, plural(count),
               view->shows_totals ? (view->totals_by_count ? "most first" : "largest total first")
               : view->table.longest_first ? "longest first"
                                           : "in time order");
    if (view->search.len) {
        pen_put(&pen, ROLE_QUIET, " · matching ");
        pen_put(&pen, ROLE_MATCH, view->search.at);
    }
}

static void draw_details(const struct markers *view) {
    const struct canvas edge = view->details_edge;
    for (int row = 0; row < edge.height; row++) {
        struct pen pen = canvas_pen(edge, row);
        pen_repeat(&pen, ROLE_QUIET, edge.width == 1 ? "│" : "─", edge.width);
    }
    if (view->details_area.height)
        sheet_draw(&view->details);
}

static void draw(const void *state, const struct workspace *workspace) {
    const struct markers *view = state;
    if (view->markers.len == 0)
        canvas_center(view->body, view->body.height / 2, ROLE_QUIET,
                      why_empty(view, &workspace_side(workspace)->result->scope));
    else if (view->shows_totals)
        marker_totals_draw(&view->total_list, view->table.header, view->profile, &view->totals,
                           view->totals_by_count);
    else if (!view->details_fill_view)
        marker_table_draw(&view->table, view->profile, &view->markers);
    draw_details(view);
    if (view->markers.len || view->search.len)
        draw_status(view);
}

static bool has_intervals(const struct markers *view, const ptop_string_id *name) {
    for (uint32_t row = 0; row < view->totals.len; row++) {
        const struct ptop_marker_total *total = &view->totals.at[row];
        if ((!name || total->name.i == name->i) && total->count > total->instants)
            return true;
    }
    return false;
}

static bool push_filter(struct workspace *workspace, enum ptop_transform_kind kind,
                        struct ptop_text search, struct ptop_error *err) {
    struct ptop_query draft;
    TRY(workspace_draft(workspace, &draft, err));
    const bool edited = ptop_query_push(&draft, kind, PTOP_COMBINED, search, err);
    return workspace_commit(workspace, &draft, edited, NULL, err);
}

static bool filter_by_name(const struct markers *view, struct workspace *workspace,
                           enum ptop_transform_kind kind, struct ptop_error *err) {
    ptop_string_id name;
    if (!selected_name(view, &name))
        return REFUSE(err, "there is no marker to act on");
    if (!has_intervals(view, &name))
        return REFUSE(err, "%.200s is an instant, and no samples lie inside one",
                      ptop_string(view->profile, name));
    struct ptop_buffer search = {0};
    const bool ok = ptop_marker_spell_name(ptop_string_text(view->profile, name), &search, err) &&
                    push_filter(workspace, kind, ptop_buffer_text(&search), err);
    ptop_buffer_free(&search);
    return ok;
}

static bool filter_by_search(const struct markers *view, struct workspace *workspace,
                             enum ptop_transform_kind kind, struct ptop_error *err) {
    if (view->search.len == 0)
        return REFUSE(err, "search the markers first");
    if (!has_intervals(view, NULL))
        return REFUSE(err, "no interval matches, and no samples lie inside an instant");
    return push_filter(workspace, kind, ptop_buffer_text(&view->search), err);
}

static bool limit_range(const struct markers *view, struct workspace *workspace,
                        struct ptop_error *err) {
    if (!selected(view))
        return REFUSE(err, "there is no marker to act on");
    const int64_t origin = view->profile->extent.start;
    const struct ptop_range range = {ptop_time_subtract(selected(view)->time.start, origin),
                                     ptop_time_subtract(selected(view)->time.end, origin)};
    if (range.start >= range.end)
        return REFUSE(err, "this marker takes no time, so it makes no range");
    struct ptop_query draft;
    TRY(workspace_draft(workspace, &draft, err));
    ptop_query_select_range(&draft, range);
    return workspace_commit(workspace, &draft, true, NULL, err);
}

static bool list_name(struct markers *view, struct workspace *workspace, struct ptop_error *err) {
    ptop_string_id name;
    if (!selected_name(view, &name))
        return true;
    workspace->marker_search.len = 0;
    TRY(ptop_marker_spell_name(ptop_string_text(view->profile, name), &workspace->marker_search,
                               err) &&
        catch_up(view, workspace, err));
    view->shows_totals = false;
    view->came_from_totals = true;
    return true;
}

static void toggle_totals(struct markers *view) {
    ptop_string_id name;
    view->total_list.cursor = 0;
    if (view->came_from_totals && selected_name(view, &name))
        aim_at_total(view, name);
    view->shows_totals = !view->shows_totals;
    view->came_from_totals = false;
}

static bool toggle_order(struct markers *view, struct ptop_error *err) {
    if (view->shows_totals) {
        view->totals_by_count = !view->totals_by_count;
        ptop_marker_totals_sort(&view->totals, view->totals_by_count);
        view->total_list.cursor = 0;
        return true;
    }
    const bool longest_first = !view->table.longest_first;
    const struct ptop_marker_entry aim =
        selected(view) && !longest_first ? *selected(view) : no_marker;
    TRY(ptop_marker_list_sort(&view->markers, longest_first, err));
    view->table.longest_first = longest_first;
    aim_at_marker(view, aim);
    return true;
}

static enum reaction go_back(struct markers *view, struct workspace *workspace,
                             struct ptop_error *err) {
    if (view->details_fill_view) {
        view->details_fill_view = false;
        return REACTION_DONE;
    }
    if (workspace->marker_search.len == 0)
        return REACTION_IGNORED;
    workspace->marker_search.len = 0;
    if (!catch_up(view, workspace, err))
        return REACTION_FAILED;
    if (view->came_from_totals)
        toggle_totals(view);
    return REACTION_DONE;
}

static enum reaction show_calls_if(bool ok) {
    return ok ? REACTION_SHOW_CALLS : REACTION_FAILED;
}

static struct list *moving_list(struct markers *view) {
    return view->shows_totals        ? &view->total_list
           : view->details_fill_view ? &view->details.list
                                     : &view->table.list;
}

static void point_at_marker(const struct markers *view, struct workspace *workspace) {
    const struct ptop_marker_entry *entry = view->shows_totals ? NULL : selected(view);
    if (entry && entry->time.start < entry->time.end)
        workspace->pointed = (struct ptop_subject){
            PTOP_SUBJECT_SPAN, .thread = entry->thread,
            .name = view->profile->threads.at[entry->thread.i].markers.at[entry->row].name,
            .time = entry->time};
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    struct markers *view = state;
    switch (action) {
    case ACT_OPEN_MARKER:
        return view->shows_totals ? done_if(list_name(view, workspace, err))
                                  : show_calls_if(limit_range(view, workspace, err));
    case ACT_INSIDE_MARKER:
        return show_calls_if(filter_by_name(view, workspace, PTOP_MARKER_SEARCH, err));
    case ACT_OUTSIDE_MARKER:
        return show_calls_if(filter_by_name(view, workspace, PTOP_OUTSIDE_MARKER, err));
    case ACT_INSIDE_MATCHES:
        return show_calls_if(filter_by_search(view, workspace, PTOP_MARKER_SEARCH, err));
    case ACT_OUTSIDE_MATCHES:
        return show_calls_if(filter_by_search(view, workspace, PTOP_OUTSIDE_MARKER, err));
    case ACT_EXPLAIN:
        point_at_marker(view, workspace);
        return REACTION_IGNORED; /* so the viewer goes on to open the panel */
    case ACT_MARKER_TOTALS:
        toggle_totals(view);
        return REACTION_DONE;
    case ACT_SORT_MARKERS:
        return done_if(toggle_order(view, err));
    case ACT_MARKER_PAYLOAD:
        view->details_fill_view = !view->details_fill_view;
        return REACTION_DONE;
    case ACT_BACK:
        return go_back(view, workspace, err);
    default:
        return list_act(moving_list(view), action) ? REACTION_DONE : REACTION_IGNORED;
    }
}

static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    struct markers *view = state;
    if (view->details_fill_view || canvas_holds(view->details_area, mouse->x, mouse->y))
        sheet_point(&view->details, mouse);
    else if (mouse->kind == INPUT_CLICK && canvas_holds(view->table.header, mouse->x, mouse->y))
        return done_if(toggle_order(view, err));
    else if (list_point(moving_list(view), mouse) == LIST_CLICKED_CURSOR)
        return act(state, workspace, ACT_OPEN_MARKER, err);
    return REACTION_DONE;
}

static void release(void *state) {
    struct markers *view = state;
    ptop_buffer_free(&view->search);
    free(view->markers.at);
    free(view->totals.at);
    marker_table_free(&view->table);
    sheet_free(&view->details);
}

static const enum action_id footer[] = {ACT_SEARCH_MARKERS,
                                        ACT_MARKER_TOTALS,
                                        ACT_SORT_MARKERS,
                                        ACT_INSIDE_MARKER,
                                        ACT_OUTSIDE_MARKER,
                                        ACT_OPEN_MARKER,
                                        ACT_MARKER_PAYLOAD,
                                        ACT_INSIDE_MATCHES,
                                        ACT_OUTSIDE_MATCHES,
                                        ACT_THREADS,
                                        ACT_NONE};

const struct view_ops markers_view = {
    .name = "Markers",
    .context = IN_MARKERS,
    .shown_by = ACT_SHOW_MARKERS,
    .footer = footer,
    .state_size = sizeof(struct markers),
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
    .release = release,
};
