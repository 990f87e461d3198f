#include "tui/viewer/chrome.h"

#include "tui/state/live.h"
#include "tui/text/cells.h"
#include "tui/viewer/heading.h"
#include "tui/widgets/buttons.h"

/* The heights from which each part has its row. */
enum { ROWS_FOR_FOOTER = 4, ROWS_FOR_BREADCRUMB = 8, ROWS_FOR_TABS = 10, ROWS_FOR_STRIP = 20 };
enum { MOST_NOTICE_ROWS = 6 };

/* Side by side if the window is wide or low, and else one above the other. */
static void layout_titles(struct chrome *chrome, bool is_pair, struct canvas *screen) {
    enum { COLUMNS_FOR_HALVES = 130 };
    const bool is_stacked =
        is_pair && screen->height >= ROWS_FOR_STRIP && screen->width < COLUMNS_FOR_HALVES;
    struct canvas title = chrome->title = canvas_take_top(screen, is_stacked ? PTOP_SIDES : 1);
    chrome->side_titles[PTOP_LEFT] = is_stacked
                                         ? canvas_take_top(&title, 1)
                                         : canvas_take_left(&title, title.width / PTOP_SIDES);
    chrome->side_titles[PTOP_RIGHT] = title;
}

bool chrome_layout(struct chrome *chrome, const struct workspace *workspace,
                   const struct view_ops *view, struct canvas screen, struct ptop_error *err) {
    const int height = screen.height;
    const bool has_strip = !workspace->pairing && height >= ROWS_FOR_STRIP &&
                           (view->context & IN_CALLS) &&
                           workspace_side(workspace)->frames.entries.len > 1;
    layout_titles(chrome, workspace->pairing != NULL, &screen);
    chrome->tab_row = canvas_take_top(&screen, height >= ROWS_FOR_TABS);
    chrome->strip_row = canvas_take_top(&screen, has_strip);
    chrome->breadcrumb = canvas_take_top(&screen, height >= ROWS_FOR_BREADCRUMB);
    chrome->footer = canvas_take_bottom(&screen, height >= ROWS_FOR_FOOTER);
    chrome->body = screen;
    canvas_take_left(&chrome->strip_row, 1);
    canvas_take_right(&chrome->strip_row, 1);
    return !has_strip ||
           frame_chart_layout(&chrome->strip, workspace_side(workspace), chrome->strip_row, err);
}

void chrome_free(struct chrome *chrome) {
    frame_chart_free(&chrome->strip);
}

/* Leaves `row` with what the tabs do not take. Where names and a panel's title do not all fit, the
 * last tabs show only their keys. */
static struct buttons tab_buttons(const struct chrome *chrome, const struct keymap *keymap,
                                  const struct view_ops *view, struct pen *row) {
    const int title = view->context & IN_PANELS ? (int)strlen(view->name) + 2 : 0;
    for (size_t named = chrome->tab_count;; named--) {
        struct buttons buttons = {0};
        *row = canvas_pen(chrome->tab_row, 0);
        for (size_t i = 0; i < chrome->tab_count; i++) {
            const struct view_ops *tab = chrome->tabs[i];
            buttons_add(&buttons, row, false, keymap, tab->shown_by,
                        i < named || tab->shown_by == view->shown_by ? tab->name : "");
        }
        if (named == 0 || (buttons.len == chrome->tab_count && pen_room(row) >= title))
            return buttons;
    }
}

static void add_comparing_buttons(struct buttons *buttons, struct pen *row,
                                  const struct keymap *keymap, enum context context) {
    static const enum action_id comparing[] = {ACT_COMPARE_MODE, ACT_COMPARE_ORDER, ACT_SPLIT};
    for (size_t i = 0; i < PTOP_COUNT(comparing); i++)
        if (actions[comparing[i]].contexts & context)
            buttons_add(buttons, row, false, keymap, comparing[i], actions[comparing[i]].label);
    if (!(context & IN_COMPARED) && (actions[ACT_SWITCH_SIDE].contexts & context))
        buttons_add(buttons, row, false, keymap, ACT_SWITCH_SIDE, actions[ACT_SWITCH_SIDE].label);
}

static struct buttons footer_buttons(const struct chrome *chrome, const struct workspace *workspace,
                                     const struct view_ops *view) {
    const struct keymap *keymap = &workspace->settings.keymap;
    struct buttons buttons = {0};
    struct pen row = canvas_pen(chrome->footer, 0);
    if (view->context & IN_PANELS) {
        buttons_add(&buttons, &row, true, keymap, ACT_BACK, actions[ACT_BACK].label);
    } else {
        const enum action_id leave = chrome->returns_on_back ? ACT_BACK : ACT_QUIT;
        buttons_add(&buttons, &row, true, keymap, leave, actions[leave].label);
        buttons_add(&buttons, &row, true, keymap, ACT_HELP, actions[ACT_HELP].label);
        if (workspace->find.text && (view->context & IN_CALLS))
            buttons_add(&buttons, &row, false, keymap, ACT_FIND_NEXT, actions[ACT_FIND_NEXT].label);
        else if (workspace_query(workspace)->frame_id && leave != ACT_BACK)
            buttons_add(&buttons, &row, false, keymap, ACT_BACK, actions[ACT_BACK].label);
    }
    const enum live_state live = live_state_of(workspace);
    if ((live == LIVE_RUNNING || live == LIVE_PAUSED) && !(view->context & IN_PANELS)) {
        buttons_add(&buttons, &row, false, keymap, ACT_PAUSE,
                    live == LIVE_PAUSED ? "go on" : actions[ACT_PAUSE].label);
        buttons_add(&buttons, &row, false, keymap, ACT_LAST_SECONDS,
                    actions[ACT_LAST_SECONDS].label);
    }
    if (workspace->pairing)
        add_comparing_buttons(&buttons, &row, keymap, view->context);
    for (const enum action_id *action = view->footer; *action != ACT_NONE; action++)
        buttons_add(&buttons, &row, false, keymap, *action, actions[*action].label);
    return buttons;
}

/* Gives what is left of the row. */
static struct pen draw_tabs(const struct chrome *chrome, const struct workspace *workspace,
                            const struct view_ops *view) {
    struct pen rest;
    const struct buttons tabs = tab_buttons(chrome, &workspace->settings.keymap, view, &rest);
    buttons_draw(&tabs, view->shown_by);
    if (view->context & IN_PANELS)
        pen_format(&rest, ROLE_ACCENT, "[%s]", view->name);
    return rest;
}

void chrome_draw(const struct chrome *chrome, const struct workspace *workspace,
                 const struct view_ops *view) {
    if (workspace->pairing)
        for (uint32_t side = 0; side < PTOP_SIDES; side++)
            heading_draw_side(workspace, side, canvas_pen(chrome->side_titles[side], 0));
    else
        heading_draw_title(workspace, canvas_pen(chrome->title, 0));
    struct pen after_tabs = draw_tabs(chrome, workspace, view);
    struct pen breadcrumb = canvas_pen(chrome->breadcrumb, 0);
    heading_draw_alerts(workspace, view->context, &after_tabs, &breadcrumb);
    if (chrome->strip_row.height)
        frame_chart_draw_strip(&chrome->strip, &workspace_side(workspace)->frames,
                               workspace->settings.frame_budget,
                               workspace_query(workspace)->frame_id);
    heading_draw_breadcrumb(workspace, breadcrumb);
}

void chrome_draw_footer(const struct chrome *chrome, const struct workspace *workspace,
                        const struct view_ops *view) {
    const struct buttons buttons = footer_buttons(chrome, workspace, view);
    buttons_draw(&buttons, ACT_NONE);
}

void chrome_draw_notice(const struct chrome *chrome, const struct notice *notice) {
    static const enum role roles[] = {
        [TONE_PLAIN] = ROLE_ACCENT, [TONE_WARNING] = ROLE_WARNING, [TONE_ERROR] = ROLE_BAD};
    const struct ptop_text text = ptop_text_of(notice->text);
    struct canvas body = chrome->body;
    struct canvas area =
        canvas_take_bottom(&body, cells_count_lines(text, body.width - 2, MOST_NOTICE_ROWS));
    for (int row = 0; row < area.height; row++) {
        struct pen pen = canvas_pen(area, row);
        pen_finish(&pen, ROLE_PLAIN);
    }
    canvas_take_left(&area, 1);
    canvas_take_right(&area, 1);
    canvas_wrap(area, roles[notice->tone], text);
}

enum action_id chrome_action_at(const struct chrome *chrome, const struct workspace *workspace,
                                const struct view_ops *view, const struct user_input *click) {
    if (workspace->pairing &&
        canvas_holds(chrome->side_titles[!workspace->shown], click->x, click->y))
        return ACT_SWITCH_SIDE;
    if (canvas_holds(chrome->title, click->x, click->y))
        return ACT_THREADS;
    if (canvas_holds(chrome->breadcrumb, click->x, click->y))
        return ACT_STEPS;
    struct pen rest;
    const struct buttons buttons =
        canvas_holds(chrome->footer, click->x, click->y)
            ? footer_buttons(chrome, workspace, view)
            : tab_buttons(chrome, &workspace->settings.keymap, view, &rest);
    return buttons_action_at(&buttons, click);
}

uint64_t chrome_frame_at(const struct chrome *chrome, const struct workspace *workspace,
                         const struct user_input *click) {
    if (!canvas_holds(chrome->strip_row, click->x, click->y))
        return 0;
    const struct ptop_frame_list *frames = &workspace_side(workspace)->frames;
    const uint32_t row = frame_chart_entry_at(&chrome->strip, click->x);
    return row != PTOP_NO_ROW && frames->entries.at[row].is_kept ? frames->entries.at[row].id : 0;
}
