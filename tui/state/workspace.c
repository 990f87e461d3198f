#include "tui/state/workspace.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/model/measures.h"
#include "core/query/check_names.h"
#include "core/query/search.h"
#include "core/query/threads.h"

static bool same_query(const struct ptop_query *a, const struct ptop_query *b) {
    for (enum ptop_option option = 0; option < PTOP_OPTION_COUNT; option++)
        if (!ptop_query_agree(a, b, option))
            return false;
    return true;
}

static bool same_frames(const struct ptop_query *a, const struct ptop_query *b) {
    return ptop_query_agree(a, b, PTOP_OPTION_THREAD) &&
           ptop_query_agree(a, b, PTOP_OPTION_RANGE) && ptop_query_agree(a, b, PTOP_OPTION_LAST) &&
           ptop_query_agree(a, b, PTOP_OPTION_FRAME_MARKER);
}

static bool same_scope(const struct ptop_query *a, const struct ptop_query *b) {
    return same_frames(a, b) && ptop_query_agree(a, b, PTOP_OPTION_FRAME_ID) &&
           ptop_query_agree(a, b, PTOP_OPTION_MEASURE);
}

static bool mark_matches(struct workspace *workspace, struct ptop_error *err) {
    return find_mark_matches(&workspace->find, workspace_calls(workspace), err);
}

/* An inverted tree leads with the hottest functions as it is. */
static bool show_hot_path(struct side *side, bool move_there, struct ptop_error *err) {
    ptop_node_id hottest = PTOP_TOP_NODE;
    if (!side->result->inverted)
        TRY(side_open_hot_path(side, PTOP_TOP_NODE, &hottest, err));
    return !move_there || side_go_to(side, hottest, err);
}

static bool return_to(struct side *side, const struct place *place, struct ptop_error *err) {
    return expansion_restore(&side->expansion, side->tree, &place->expansion, err) &&
           side_go_to_path(side, &place->cursor, err);
}

static bool run_sides(struct workspace *workspace, const struct ptop_query *query,
                      struct ptop_error *err) {
    return workspace->pairing ? pairing_run(workspace->pairing, query, err)
                              : side_run(&workspace->sides[0], query, err);
}

static bool list_frames(struct workspace *workspace, struct ptop_error *err) {
    for (uint32_t i = 0; i < workspace->side_count; i++)
        TRY(side_list_frames(&workspace->sides[i], err));
    return true;
}

/* Runs a query in place of the current one, whose place it saves. After a failure that took the
 * result with it, tries to get the old one back; after a cancel the viewer does that. */
static bool run(struct workspace *workspace, const struct ptop_query *query,
                struct ptop_error *err) {
    struct side *side = workspace_calls(workspace);
    struct moment *current = history_current(&workspace->history);
    TRY(side_save_place(side, &current->place, err));
    if (run_sides(workspace, query, err))
        return true;
    struct ptop_error second;
    if (!side->result && err->code != PTOP_E_CANCELLED &&
        run_sides(workspace, &current->query, &second) && mark_matches(workspace, &second))
        return_to(side, &current->place, &second);
    return false;
}

static bool after_run(struct workspace *workspace, const struct ptop_query *before,
                      struct ptop_error *err) {
    workspace->cursor_has_moved = false;
    if (!same_frames(before, workspace_query(workspace)))
        TRY(list_frames(workspace, err));
    return mark_matches(workspace, err);
}

static bool carry_place(struct workspace *workspace, const struct ptop_path *aim,
                        struct ptop_error *err) {
    struct side *side = workspace_calls(workspace);
    const struct moment *now = history_current(&workspace->history);
    const bool rescoped = !same_scope(&now[-1].query, &now->query);
    if (rescoped && !workspace->cursor_is_chosen)
        return show_hot_path(side, true, err);
    if (!rescoped && !aim && !workspace->cursor_has_moved && workspace->history.now >= 2 &&
        same_query(&now[-2].query, &now->query))
        return return_to(side, &now[-2].place, err);

    /* A new split is there to be seen, so it starts with its roots closed. */
    if (now->query.split_by && !now->query.invert &&
        !ptop_query_agree(&now[-1].query, &now->query, PTOP_OPTION_SPLIT_BY))
        return side_go_to(side, PTOP_TOP_NODE, err);
    if (!ptop_query_agree(&now[-1].query, &now->query, PTOP_OPTION_GROUP_BY) ||
        (now[-1].query.own_code != now->query.own_code && !workspace->cursor_is_chosen))
        return show_hot_path(side, true, err);

    const struct ptop_path *path =
        aim ? aim : &history_latest_place(&workspace->history, false)->cursor;
    TRY(expansion_restore(&side->expansion, side->tree,
                          &history_latest_place(&workspace->history, true)->expansion, err));
    TRY(side_go_to_path(side, path, err));
    const bool found =
        path->len && side_node(side, side->cursor).function.i == path->at[path->len - 1].i;
    return !rescoped || show_hot_path(side, !found, err);
}

/* Time that is picked would soon leave the last seconds, so each takes the other's place. */
static void choose_one_time(const struct ptop_query *current, struct ptop_query *draft) {
    if (draft->last && draft->last != current->last) {
        ptop_query_clear(draft, PTOP_OPTION_RANGE);
        ptop_query_clear(draft, PTOP_OPTION_FRAME_ID);
    } else if ((draft->has_range && !ptop_query_agree(current, draft, PTOP_OPTION_RANGE)) ||
               (draft->frame_id && draft->frame_id != current->frame_id)) {
        ptop_query_clear(draft, PTOP_OPTION_LAST);
    }
}

/* A followed capture takes any thread, measure or frame, so a slip would go unnoticed. */
static void remark_on_absence(struct workspace *workspace) {
    struct ptop_profile as_it_is = *workspace_side(workspace)->profile;
    as_it_is.is_followed = false;
    struct ptop_scope scope;
    struct ptop_error absence;
    if (!ptop_scope_resolve(&as_it_is, workspace_query(workspace), &scope, &absence))
        workspace_say(workspace, TONE_WARNING, "so far, %s", absence.message);
    ptop_scope_free(&scope);
}

struct profiles {
    const struct ptop_profile *at[PTOP_SIDES];
};

static struct profiles profiles_of(const struct workspace *workspace) {
    return (struct profiles){{workspace->sides[0].profile, workspace->sides[1].profile}};
}

/* Turns the lack of a name into a remark while the capture is still being recorded. */
static bool may_yet_come(struct workspace *workspace, const struct ptop_error *lack) {
    const struct ptop_follower *follower = workspace_side(workspace)->capture->follower;
    TRY(lack->code == PTOP_E_QUERY && follower && !ptop_follower_has_ended(follower));
    workspace_say(workspace, TONE_WARNING, "so far, %s", lack->message);
    return true;
}

static bool check_search(struct workspace *workspace, const char *search, struct ptop_error *err) {
    struct ptop_text term;
    TRY(ptop_search_check(profiles_of(workspace).at, workspace->side_count,
                          ptop_text_of(search ? search : ""), &term, err));
    if (term.len)
        workspace_say(workspace, TONE_WARNING, PTOP_VAIN_SEARCH, PTOP_TEXT_ARG(term));
    return true;
}

static bool check_changes(struct workspace *workspace, const struct ptop_query *current,
                          const struct ptop_query *draft, struct ptop_error *err) {
    TRY(ptop_query_agree(current, draft, PTOP_OPTION_SEARCH) ||
        check_search(workspace, draft->search, err));
    return (ptop_query_agree(current, draft, PTOP_OPTION_LABEL) &&
            ptop_query_agree(current, draft, PTOP_OPTION_SPLIT_BY)) ||
           ptop_query_check_labels(profiles_of(workspace).at, workspace->side_count, draft, err) ||
           may_yet_come(workspace, err);
}

/* Every allocation ends in the allocator, so those measures are shown by own code until the user
 * says otherwise. */
static void choose_own_code(const struct workspace *workspace, struct ptop_query *query) {
    struct ptop_scope scope;
    struct ptop_error ignored; /* running the query reports it */
    const struct ptop_profile *profile = workspace_side(workspace)->profile;
    if (workspace->own_code_is_chosen || !ptop_scope_resolve(profile, query, &scope, &ignored))
        return;
    query->own_code = ptop_is_allocation_measure(profile, &scope.measure);
    ptop_scope_free(&scope);
}

static bool adopt(struct workspace *workspace, struct ptop_query *draft,
                  const struct ptop_path *aim, struct ptop_error *err) {
    const struct ptop_query *current = workspace_query(workspace);
    if (same_query(current, draft))
        return true;
    TRY(check_changes(workspace, current, draft, err));
    workspace->own_code_is_chosen |= draft->own_code != current->own_code;
    if (!ptop_query_agree(current, draft, PTOP_OPTION_MEASURE))
        choose_own_code(workspace, draft);
    choose_one_time(current, draft);
    /* Another thread's markers make other frames, in which the id means nothing. */
    if (!ptop_query_agree(current, draft, PTOP_OPTION_FRAME_MARKER) ||
        (workspace_side(workspace)->result->scope.frame_marker.i &&
         !ptop_query_agree(current, draft, PTOP_OPTION_THREAD)))
        ptop_query_clear(draft, PTOP_OPTION_FRAME_ID);
    TRY(history_reserve(&workspace->history, err));
    TRY(run(workspace, draft, err));
    history_push(&workspace->history, draft);
    if (workspace_side(workspace)->profile->is_followed)
        remark_on_absence(workspace);
    const bool placed = carry_place(workspace, aim, err);
    return after_run(workspace, &workspace->history.entries.at[workspace->history.now - 1].query,
                     err) &&
           placed;
}

bool workspace_regrow(struct workspace *workspace, bool opens_anew, struct ptop_error *err) {
    struct side *side = workspace_side_mut(workspace);
    struct moment *now = history_current(&workspace->history);
    const uint64_t query_revision = side->query_revision;
    const uint32_t match = workspace->find.match;
    if (workspace->live.expansion_revision != side->expansion.revision ||
        workspace->live.cursor.i != side->cursor.i)
        TRY(side_save_place(side, &now->place, err));
    TRY(side_run(side, &now->query, err) && side_list_frames(side, err) &&
        mark_matches(workspace, err));
    side->query_revision = query_revision;
    if (match < side->matches.list.len)
        workspace->find.match = match;
    if (opens_anew || now->place.cursor.len == 0)
        return show_hot_path(side, true, err);
    TRY(return_to(side, &now->place, err));
    workspace->live.expansion_revision = side->expansion.revision;
    workspace->live.cursor = side->cursor;
    return true;
}

bool workspace_check_names(struct workspace *workspace, struct ptop_query *draft,
                           struct ptop_error *err) {
    return ptop_transform_check_names(profiles_of(workspace).at, workspace->side_count, draft,
                                      &draft->transforms.at[draft->transforms.len - 1], err) ||
           may_yet_come(workspace, err);
}

bool workspace_compare_by(struct workspace *workspace, struct ptop_compare_options options,
                          struct ptop_error *err) {
    struct pairing *pairing = workspace->pairing;
    struct place *place = &history_current(&workspace->history)->place;
    TRY(side_save_place(&pairing->both, place, err));
    pairing->options = options;
    return pairing_compare(pairing, err) && return_to(&pairing->both, place, err) &&
           mark_matches(workspace, err);
}

bool workspace_draft(const struct workspace *workspace, struct ptop_query *draft,
                     struct ptop_error *err) {
    return ptop_query_copy(workspace_query(workspace), draft, err);
}

bool workspace_commit(struct workspace *workspace, struct ptop_query *draft, bool edited,
                      const struct ptop_path *aim, struct ptop_error *err) {
    const bool ok = edited && adopt(workspace, draft, aim, err);
    ptop_query_free(draft);
    return ok;
}

bool workspace_set(struct workspace *workspace, enum ptop_option option, const char *value,
                   struct ptop_error *err) {
    struct ptop_query draft;
    TRY(workspace_draft(workspace, &draft, err));
    ptop_query_clear(&draft, option);
    const bool edited = !value || ptop_query_set(&draft, option, value, err);
    return workspace_commit(workspace, &draft, edited, NULL, err);
}

bool workspace_enter_frame(struct workspace *workspace, uint64_t id, struct ptop_error *err) {
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, id);
    return workspace_set(workspace, PTOP_OPTION_FRAME_ID, text, err);
}

static bool travel(struct workspace *workspace, uint32_t to, struct ptop_error *err) {
    const struct ptop_query *before = workspace_query(workspace);
    const struct moment *moment = &workspace->history.entries.at[to];
    TRY(run(workspace, &moment->query, err));
    workspace->history.now = to;
    return after_run(workspace, before, err) &&
           return_to(workspace_calls(workspace), &moment->place, err);
}

bool workspace_undo(struct workspace *workspace, struct ptop_error *err) {
    if (workspace->history.now == 0)
        return REFUSE(err, "nothing to undo");
    return travel(workspace, workspace->history.now - 1, err);
}

bool workspace_redo(struct workspace *workspace, struct ptop_error *err) {
    if (workspace->history.now + 1 == workspace->history.entries.len)
        return REFUSE(err, "nothing to redo");
    return travel(workspace, workspace->history.now + 1, err);
}

bool workspace_take_back(struct workspace *workspace, uint32_t commits, uint32_t now,
                         struct ptop_error *err) {
    history_roll_back(&workspace->history, commits, now);
    const struct moment *moment = history_current(&workspace->history);
    return run_sides(workspace, &moment->query, err) && list_frames(workspace, err) &&
           return_to(workspace_calls(workspace), &moment->place, err);
}

void workspace_move(struct workspace *workspace, ptop_node_id node) {
    struct side *side = workspace_calls(workspace);
    if (side->cursor.i != node.i)
        workspace->cursor_is_chosen = workspace->cursor_has_moved = true;
    side->cursor = node;
}

bool workspace_jump(struct workspace *workspace, ptop_node_id node, struct ptop_error *err) {
    struct side *side = workspace_calls(workspace);
    TRY(expansion_reveal(&side->expansion, side->tree, node, err));
    workspace_move(workspace, node);
    return true;
}

bool workspace_find(struct workspace *workspace, const char *text, struct ptop_error *err) {
    struct ptop_text unmatched;
    return ptop_search_check(profiles_of(workspace).at, workspace->side_count, ptop_text_of(text),
                             &unmatched, err) &&
           find_set_text(&workspace->find, text, err) && mark_matches(workspace, err);
}

bool workspace_next_match(struct workspace *workspace, int step, struct ptop_error *err) {
    ptop_node_id node;
    TRY(find_next_match(&workspace->find, workspace_calls(workspace), step, &node, err));
    return node.i == 0 || workspace_jump(workspace, node, err);
}

void workspace_say(struct workspace *workspace, enum tone tone, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(workspace->notice.text, sizeof workspace->notice.text, format, arguments);
    va_end(arguments);
    workspace->notice.tone = tone;
}

bool workspace_opens_on_frames(const struct workspace *workspace) {
    return !workspace->pairing && (workspace_side(workspace)->profile->frames.len ||
                                   workspace_query(workspace)->frame_marker);
}

static bool choose_busiest_thread(const struct ptop_profile *profile, struct ptop_query *query,
                                  struct ptop_error *err) {
    struct ptop_scope scope;
    TRY(ptop_scope_resolve(profile, query, &scope, err));
    const ptop_thread_id busiest = ptop_busiest_thread(profile, scope.measure_id);
    ptop_scope_free(&scope);
    return busiest.i == PTOP_NO_ROW || ptop_thread_select(profile, busiest, query, err);
}

bool workspace_init(struct workspace *workspace, const struct ptop_capture *capture,
                    const struct explore_options *options, struct ptop_error *err) {
    *workspace = (struct workspace){.settings = {.frame_budget = options->frame_budget,
                                                 .source_directories = options->source_directories,
                                                 .keymap = keymap_default()}};
    workspace->side_count = options->baseline ? PTOP_SIDES : 1;
    workspace->shown = workspace->side_count - 1;
    struct side *side = workspace_side_mut(workspace);
    TRY(side_init(side, capture, err));
    if (options->baseline) {
        TRY(side_init(&workspace->sides[PTOP_LEFT], options->baseline, err) &&
            pairing_new(workspace->sides, &workspace->pairing, err));
        workspace->pairing->options.mode = options->compare_mode;
    }
    TRY(PTOP_PUSH(&workspace->history.entries, err, (struct moment){0}));
    struct ptop_query *query = &workspace->history.entries.at[0].query;
    TRY(ptop_query_copy(options->query, query, err) && check_search(workspace, query->search, err));
    /* A query that names functions was written for the stacks as they are. */
    workspace->own_code_is_chosen = query->own_code || query->transforms.len;
    choose_own_code(workspace, query);
    /* Two captures need not have the same busiest thread, so they open on all. */
    if (side->profile->samples_idle_threads && !workspace->pairing &&
        !workspace_opens_on_frames(workspace) && query->threads.len == 0 && query->frame_id == 0 &&
        side->profile->threads.len > 1)
        TRY(choose_busiest_thread(side->profile, query, err));
    return run_sides(workspace, query, err) && list_frames(workspace, err) &&
           show_hot_path(workspace_calls(workspace), true, err);
}

void workspace_free(struct workspace *workspace) {
    history_free(&workspace->history);
    ptop_buffer_free(&workspace->marker_search);
    free(workspace->find.text);
    pairing_free(workspace->pairing);
    for (uint32_t i = 0; i < workspace->side_count; i++)
        side_free(&workspace->sides[i]);
}
