#include "tui/viewer/viewer.h"

#include <stdlib.h>

#include "core/calls/process_listing.h"
#include "core/events/locks.h"
#include "importers/code/assembly.h"
#include "tui/state/live.h"
#include "tui/viewer/compare_keys.h"
#include "tui/viewer/query_keys.h"

/* The tabs in their order, then the panels. */
static const struct view_ops *const all_views[] = {
    &frames_view,  &tree_view,  &flame_view,     &functions_view, &timeline_view, &markers_view,
    &info_view,    &locks_view, &processes_view, &help_panel,     &threads_panel, &measures_panel,
    &labels_panel, &copy_panel, &steps_panel,    &source_panel,   &why_panel,     &assembly_panel,
};

enum { VIEW_COUNT = PTOP_COUNT(all_views) };

static const struct view_ops *for_two_captures(const struct view_ops *ops) {
    static const struct view_ops *const stand_ins[] = {&compared_frames_view,
                                                       &compared_functions_view};
    for (size_t i = 0; i < PTOP_COUNT(stand_ins); i++)
        if (stand_ins[i]->shown_by == ops->shown_by)
            return stand_ins[i];
    return ops;
}

static bool shows_both_sides(const struct view_ops *ops) {
    return (ops->context & IN_COMPARED) != 0;
}

static bool is_panel(const struct view_ops *ops) {
    return (ops->context & IN_PANELS) != 0;
}

/* Locks and Processes are left out while there is nothing to see in them. */
static void list_tabs(struct viewer *viewer) {
    const struct ptop_profile *profile = workspace_side(&viewer->workspace)->profile;
    struct chrome *chrome = &viewer->chrome;
    chrome->tab_count = 0;
    for (size_t i = 0; i < MOST_TABS && !is_panel(all_views[i]); i++) {
        const struct view_ops *ops = all_views[i];
        if (ops == viewer->tab->ops ||
            (ops == &locks_view ? ptop_has_lock_waits(profile)
                                : ops != &processes_view || ptop_has_several_processes(profile)))
            chrome->tabs[chrome->tab_count++] = ops;
    }
}

static struct view *view_shown_by(const struct viewer *viewer, enum action_id action) {
    for (size_t i = 0; i < VIEW_COUNT; i++)
        if (all_views[i]->shown_by == action)
            return &viewer->views[i];
    return NULL;
}

static struct view *tab_after(const struct viewer *viewer, size_t steps) {
    const struct chrome *chrome = &viewer->chrome;
    size_t at = 0;
    while (at + 1 < chrome->tab_count && chrome->tabs[at]->shown_by != viewer->tab->ops->shown_by)
        at++;
    at += steps;
    return view_shown_by(
        viewer, chrome->tabs[at < chrome->tab_count ? at : at - chrome->tab_count]->shown_by);
}

static struct view *front(const struct viewer *viewer) {
    return viewer->panel ? viewer->panel : viewer->tab;
}

static bool follow_cursor(const struct view *view, struct workspace *workspace,
                          struct ptop_error *err) {
    return !workspace->pairing || shows_both_sides(view->ops) ||
           pairing_follow_cursor(workspace->pairing, workspace->shown, err);
}

static bool bring_up(struct view *view, struct workspace *workspace, struct ptop_error *err) {
    return follow_cursor(view, workspace, err) &&
           (!view->ops->show || view->ops->show(view->state, workspace, err));
}

static void empty_view(struct view *view) {
    if (view->ops->release)
        view->ops->release(view->state);
    memset(view->state, 0, view->ops->state_size);
}

/* The views of one capture start afresh, so that none needs to know that there are two. */
static bool switch_side(struct viewer *viewer, struct ptop_error *err) {
    struct workspace *workspace = &viewer->workspace;
    workspace->shown = !workspace->shown;
    for (size_t i = 0; i < VIEW_COUNT; i++)
        if (!shows_both_sides(viewer->views[i].ops))
            empty_view(&viewer->views[i]);
    if (!bring_up(viewer->tab, workspace, err))
        viewer->tab = viewer->calls_tab;
    if (viewer->panel && !bring_up(viewer->panel, workspace, err)) {
        viewer->panel = NULL;
        return false;
    }
    if (shows_both_sides(front(viewer)->ops))
        workspace_say(workspace, TONE_PLAIN, "the views of one capture now show the %s side",
                      pairing_side_name(workspace->shown));
    return true;
}

/* Asking for the panel that is open closes it. */
static bool show(struct viewer *viewer, struct view *view, struct ptop_error *err) {
    if (view == viewer->panel) {
        viewer->panel = NULL;
        return true;
    }
    if (view->ops == &help_panel)
        viewer->workspace.helped =
            (struct helped_view){front(viewer)->ops->name, front(viewer)->ops->context};
    TRY(bring_up(view, &viewer->workspace, err));
    viewer->panel = is_panel(view->ops) ? view : NULL;
    if (!viewer->panel)
        viewer->tab = view;
    if (view->ops->context & IN_CALLS)
        viewer->calls_tab = view;
    return true;
}

static void announce_warnings(struct workspace *workspace) {
    const struct ptop_profile *profile = workspace_side(workspace)->profile;
    const struct ptop_profile *left =
        workspace->pairing ? workspace->sides[PTOP_LEFT].profile : NULL;
    workspace->live.warnings_told = profile->warnings.len;
    if (left && left->warnings.len && profile->warnings.len == 0)
        workspace_say(workspace, TONE_WARNING, "warning on the left: %s",
                      ptop_string(left, left->warnings.at[0]));
    if (profile->warnings.len)
        workspace_say(workspace, TONE_WARNING, "warning: %s%s",
                      ptop_string(profile, profile->warnings.at[0]),
                      profile->warnings.len > 1 ? " (Info has more)" : "");
}

static bool show_first_view(struct viewer *viewer, struct ptop_error *err) {
    const bool on_frames = workspace_opens_on_frames(&viewer->workspace);
    return show(viewer, view_shown_by(viewer, on_frames ? ACT_SHOW_FRAMES : ACT_SHOW_TREE), err);
}

static bool set_up(struct viewer *viewer, const struct ptop_capture *capture,
                   const struct explore_options *options, struct ptop_error *err) {
    TRY(workspace_init(&viewer->workspace, capture, options, err));
    TRY(PTOP_NEW(viewer->views, VIEW_COUNT, err));
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        struct view *view = &viewer->views[i];
        view->ops = options->baseline ? for_two_captures(all_views[i]) : all_views[i];
        TRY(view->state = ptop_allocate(1, view->ops->state_size, err));
    }

    viewer->chrome.returns_on_back = options->returns_on_back;
    viewer->calls_tab = view_shown_by(viewer, ACT_SHOW_TREE);
    if (capture->follower && options->has_symbol_directories)
        workspace_say(&viewer->workspace, TONE_WARNING,
                      "--symbol-dir works only on a finished capture; give it to ptop record, or "
                      "open the file again later");
    announce_warnings(&viewer->workspace);
    live_tell_failure(&viewer->workspace);
    viewer->is_settled = live_is_representative(&viewer->workspace);
    return show_first_view(viewer, err);
}

bool viewer_new(const struct ptop_capture *capture, const struct explore_options *options,
                struct viewer **out, struct ptop_error *err) {
    TRY(PTOP_NEW(*out, 1, err));
    if (set_up(*out, capture, options, err))
        return true;
    viewer_free(*out);
    *out = NULL;
    return false;
}

void viewer_free(struct viewer *viewer) {
    if (!viewer)
        return;
    for (size_t i = 0; viewer->views && i < VIEW_COUNT; i++) {
        if (viewer->views[i].state)
            empty_view(&viewer->views[i]);
        free(viewer->views[i].state);
    }
    free(viewer->views);
    bookmark_free(&viewer->bookmark);
    prompt_free(&viewer->prompt);
    chrome_free(&viewer->chrome);
    workspace_free(&viewer->workspace);
    free(viewer);
}

void viewer_attach(struct viewer *viewer) {
    theme_start(&viewer->theme);
    input_start();
    idlok(stdscr, TRUE); /* lets the terminal scroll, rather than be sent each row again */
}

static struct canvas whole_screen(const struct viewer *viewer) {
    return (struct canvas){&viewer->theme, 0, 0, getmaxx(stdscr), getmaxy(stdscr)};
}

static bool layout(struct viewer *viewer, struct ptop_error *err) {
    const struct view *view = front(viewer);
    TRY(follow_cursor(view, &viewer->workspace, err));
    list_tabs(viewer);
    TRY(chrome_layout(&viewer->chrome, &viewer->workspace, view->ops, whole_screen(viewer), err));
    return view->ops->layout(view->state, &viewer->workspace, viewer->chrome.body, err);
}

bool viewer_draw(struct viewer *viewer, struct ptop_error *err) {
    TRY(layout(viewer, err));
    const struct workspace *workspace = &viewer->workspace;
    const struct view *view = front(viewer);
    struct canvas screen = whole_screen(viewer);
    erase();
    chrome_draw(&viewer->chrome, workspace, view->ops);
    view->ops->draw(view->state, workspace);
    const bool is_typing = viewer->prompt.is_open;
    int caret = 0;
    if (is_typing)
        caret = prompt_draw(&viewer->prompt,
                            canvas_take_bottom(&screen, workspace->notice.text[0]
                                                            ? 1
                                                            : PTOP_MAX(1, screen.height - 1)));
    else
        chrome_draw_footer(&viewer->chrome, workspace, view->ops);
    chrome_draw_notice(&viewer->chrome, &workspace->notice);
    move(getmaxy(stdscr) - 1, caret);
    leaveok(stdscr, !is_typing);
    refresh();
    curs_set(is_typing);
    return true;
}

static bool go_back(struct viewer *viewer, struct ptop_error *err) {
    struct workspace *workspace = &viewer->workspace;
    if (workspace->find.text && (viewer->tab->ops->context & IN_CALLS))
        return workspace_find(workspace, "", err);
    if (workspace_query(workspace)->frame_id == 0) {
        viewer->is_done = viewer->chrome.returns_on_back;
        return true;
    }
    /* Frames comes up first, to put its cursor on the frame that is being left. */
    if (viewer->came_from_frames)
        TRY(show(viewer, view_shown_by(viewer, ACT_SHOW_FRAMES), err));
    viewer->came_from_frames = false;
    return workspace_set(workspace, PTOP_OPTION_FRAME_ID, NULL, err);
}

/* A function without lines has only its instructions to show. */
static bool show_source(struct viewer *viewer, struct ptop_error *err) {
    struct view *source = view_shown_by(viewer, ACT_SHOW_SOURCE);
    const struct side *side = workspace_side(&viewer->workspace);
    TRY(follow_cursor(source, &viewer->workspace, err));
    const bool lacks_lines =
        viewer->panel != source && side->cursor.i &&
        ptop_has_only_addresses(side->profile, side_node(side, side->cursor).function);
    return show(viewer, lacks_lines ? view_shown_by(viewer, ACT_SHOW_ASSEMBLY) : source, err);
}

static enum reaction act_on_viewer(struct viewer *viewer, enum action_id action,
                                   struct ptop_error *err) {
    if (action == ACT_SHOW_SOURCE)
        return done_if(show_source(viewer, err));
    struct view *wanted = view_shown_by(viewer, action);
    if (wanted)
        return done_if(show(viewer, wanted, err));
    if (action == ACT_SWITCH_SIDE && viewer->workspace.pairing)
        return done_if(switch_side(viewer, err));
    const enum reaction comparing = compare_keys_act(&viewer->workspace, action, err);
    if (comparing != REACTION_IGNORED)
        return comparing;

    switch (action) {
    case ACT_NEXT_VIEW:
        return done_if(show(viewer, tab_after(viewer, 1), err));
    case ACT_PREVIOUS_VIEW:
        return done_if(show(viewer, tab_after(viewer, viewer->chrome.tab_count - 1), err));
    case ACT_BACK:
        return viewer->panel ? REACTION_CLOSE_PANEL : done_if(go_back(viewer, err));
    case ACT_QUIT:
        return viewer->panel ? REACTION_CLOSE_PANEL : REACTION_QUIT;
    case ACT_PAUSE:
        return done_if(live_toggle_pause(&viewer->workspace, err));
    case ACT_LAST_SECONDS:
        return done_if(live_next_window(&viewer->workspace, err));
    case ACT_COMMAND:
        return done_if(prompt_open(&viewer->prompt, PROMPT_COMMAND, &viewer->workspace, err));
    case ACT_FIND:
        return done_if(prompt_open(&viewer->prompt, PROMPT_FIND, &viewer->workspace, err));
    case ACT_SEARCH_MARKERS:
        return done_if(prompt_open(&viewer->prompt, PROMPT_MARKERS, &viewer->workspace, err));
    case ACT_WRITE:
        return done_if(prompt_open(&viewer->prompt, PROMPT_WRITE, &viewer->workspace, err));
    case ACT_FILTER:
        return done_if(prompt_open(&viewer->prompt, PROMPT_FILTER, &viewer->workspace, err));
    default:
        return query_keys_act(&viewer->workspace, action, err);
    }
}

static enum reaction act(struct viewer *viewer, enum action_id action, struct ptop_error *err) {
    const struct view *view = front(viewer);
    const enum reaction reaction = view->ops->act(view->state, &viewer->workspace, action, err);
    return reaction == REACTION_IGNORED ? act_on_viewer(viewer, action, err) : reaction;
}

static enum reaction press(struct viewer *viewer, const struct user_input *key,
                           struct ptop_error *err) {
    struct workspace *workspace = &viewer->workspace;
    const enum context context = viewer->prompt.is_open ? IN_PROMPT : front(viewer)->ops->context;
    const enum action_id action = keymap_find(&workspace->settings.keymap, context, key->key);
    if (action == ACT_REPAINT) {
        clearok(curscr, TRUE);
        return REACTION_DONE;
    }
    if (context == IN_PROMPT)
        return prompt_key(&viewer->prompt, workspace, key, err);
    if (action != ACT_NONE)
        return act(viewer, action, err);
    const enum action_id elsewhere = keymap_find(&workspace->settings.keymap, IN_TREE, key->key);
    if (elsewhere != ACT_NONE && key->typed[0] > ' ' && !viewer->panel && !(context & IN_CALLS))
        workspace_say(workspace, TONE_PLAIN, "%s (%s) works on calls: go to Tree first", key->key,
                      actions[elsewhere].label);
    return REACTION_IGNORED;
}

static enum reaction point(struct viewer *viewer, const struct user_input *mouse,
                           struct ptop_error *err) {
    const struct view *view = front(viewer);
    if (viewer->prompt.is_open)
        return REACTION_IGNORED;
    if (mouse->kind == INPUT_RELEASE)
        return view->ops->let_go(view->state, &viewer->workspace, mouse, err);
    if (mouse->kind != INPUT_CLICK || canvas_holds(viewer->chrome.body, mouse->x, mouse->y))
        return view->ops->point(view->state, &viewer->workspace, mouse, err);
    const uint64_t frame_id = chrome_frame_at(&viewer->chrome, &viewer->workspace, mouse);
    if (frame_id)
        return done_if(workspace_enter_frame(&viewer->workspace, frame_id, err));
    const enum action_id action =
        chrome_action_at(&viewer->chrome, &viewer->workspace, view->ops, mouse);
    return actions[action].contexts & view->ops->context ? act(viewer, action, err)
                                                         : REACTION_IGNORED;
}

/* Hints are left out: they are written for the command line. */
static void report(struct workspace *workspace, const struct ptop_error *err) {
    const bool has_more = err->expected && *err->expected && err->code == PTOP_E_QUERY;
    workspace_say(workspace, TONE_ERROR, "%s%s%s%s", err->message, has_more ? " (expected " : "",
                  has_more ? err->expected : "", has_more ? ")" : "");
}

static bool handle(struct viewer *viewer, const struct user_input *input, struct ptop_error *err) {
    viewer->is_settled = true;
    if (input->kind != INPUT_RELEASE)
        viewer->workspace.notice.text[0] = '\0';
    switch (input->kind == INPUT_KEY ? press(viewer, input, err) : point(viewer, input, err)) {
    case REACTION_FAILED:
        TRY(workspace_calls(&viewer->workspace)->result);
        report(&viewer->workspace, err);
        break;
    case REACTION_CLOSE_PANEL:
        viewer->panel = NULL;
        break;
    case REACTION_SHOW_CALLS:
        viewer->came_from_frames = true;
        return show(viewer, viewer->calls_tab, err);
    case REACTION_SHOW_TREE:
        viewer->came_from_frames |= viewer->tab->ops->shown_by == ACT_SHOW_FRAMES;
        return show(viewer, view_shown_by(viewer, ACT_SHOW_TREE), err);
    case REACTION_QUIT:
        viewer->is_done = true;
        break;
    case REACTION_IGNORED:
    case REACTION_DONE:
        break;
    }
    return true;
}

/* What the viewer had in front before a key. */
struct scene {
    struct view *tab, *panel, *calls_tab;
    bool came_from_frames, is_typing;
    uint32_t side;
};

static struct scene scene_of(const struct viewer *viewer) {
    return (struct scene){.tab = viewer->tab,
                          .panel = viewer->panel,
                          .calls_tab = viewer->calls_tab,
                          .came_from_frames = viewer->came_from_frames,
                          .is_typing = viewer->prompt.is_open,
                          .side = viewer->workspace.shown};
}

static bool take_back(struct viewer *viewer, struct scene scene, struct ptop_error *err) {
    waiting_go_back(&viewer->waiting);
    viewer->tab = scene.tab;
    viewer->panel = scene.panel;
    viewer->calls_tab = scene.calls_tab;
    viewer->came_from_frames = scene.came_from_frames;
    viewer->prompt.is_open = scene.is_typing;
    TRY(scene_of(viewer).side == scene.side || switch_side(viewer, err));
    TRY(bookmark_go_back(&viewer->bookmark, &viewer->workspace, err));
    workspace_say(&viewer->workspace, TONE_PLAIN, "cancelled");
    return layout(viewer, err);
}

/* The views do much of a key's work as they lay themselves out, so that is watched too. */
static bool handle_or_cancel(struct viewer *viewer, const struct user_input *input,
                             struct ptop_error *err) {
    if (input->kind == INPUT_RELEASE && !front(viewer)->ops->let_go)
        return true;
    TRY(layout(viewer, err) && bookmark_set(&viewer->bookmark, &viewer->workspace, err));
    const struct scene scene = scene_of(viewer);
    struct canvas screen = whole_screen(viewer);
    waiting_begin(&viewer->waiting, &viewer->workspace.settings.keymap,
                  canvas_take_bottom(&screen, 1));
    bool ok = handle(viewer, input, err) &&
              (viewer->is_done || viewer->waiting.is_cancelled || layout(viewer, err));
    if (viewer->waiting.is_cancelled)
        ok = take_back(viewer, scene, err);
    waiting_end();
    return ok;
}

bool viewer_read_input(struct viewer *viewer, struct ptop_error *err) {
    for (struct user_input input; !viewer->is_done && waiting_read_input(&viewer->waiting, &input);)
        if (input.kind != INPUT_UNKNOWN)
            TRY(handle_or_cancel(viewer, &input, err));
    return true;
}

bool viewer_catch_up(struct viewer *viewer, struct ptop_error *err) {
    struct workspace *workspace = &viewer->workspace;
    TRY(live_publish(workspace, err) && workspace_regrow(workspace, !viewer->is_settled, err));
    if (viewer->is_settled)
        return true;
    viewer->is_settled = live_is_representative(workspace);
    return show_first_view(viewer, err);
}

void viewer_interrupt(struct viewer *viewer) {
    viewer->is_done = !viewer->prompt.is_open;
    viewer->prompt.is_open = false;
    viewer->workspace.notice.text[0] = '\0';
}
