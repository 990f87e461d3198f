#include <inttypes.h>
#include <stdlib.h>

#include "core/events/lock_sites.h"
#include "core/model/lock_model.h"
#include "tui/commands/output/context.h"
#include "tui/text/lock_text.h"

enum { TEXT_LOCKS = 10, TEXT_SITES = 5, FIGURE_COLUMNS = 31 };

struct report {
    const struct ptop_profile *profile;
    struct ptop_locks locks;
    uint64_t limit;
    PTOP_ARRAY(ptop_stack_id) path;
};

static void print_figures(struct page *page, struct ptop_wait_figures figures, bool has_count) {
    page_cells(page, "%9s %9s %9s  ", quantity_time((double)figures.total).text,
               has_count ? quantity_count((double)figures.count).text : "",
               has_count ? quantity_time((double)figures.longest).text : "");
}

static void print_sites(struct page *page, const struct report *report,
                        const struct ptop_lock *lock, enum ptop_lock_role role) {
    const uint32_t count = ptop_lock_site_count(lock, role);
    if (count == 0)
        return;
    page_cells(page, "  %s", lock_role_title(role));
    page_end_line(page);
    for (uint32_t i = 0; i < count && i < TEXT_SITES; i++) {
        const struct ptop_lock_site *site = &report->locks.sites.at[lock->sites[role].first + i];
        const struct ptop_lock_party *party = &report->locks.parties.at[site->party];
        const int room = (int)PTOP_MIN(page->width, 1000) - FIGURE_COLUMNS;
        print_figures(page, site->figures, role == PTOP_LOCK_WAITER);
        page_words(page, "%s", lock_site_place(report->profile, &report->locks, site, room).text);
        if (role == PTOP_LOCK_UNFINISHED) {
            page_cells(page, "%*s", FIGURE_COLUMNS, "");
            page_words(page, "%s", lock_blocker(report->profile, party).text);
        }
    }
    if (count > TEXT_SITES) {
        page_cells(page, "%*sand %s more", FIGURE_COLUMNS, "",
                   quantity_count(count - TEXT_SITES).text);
        page_end_line(page);
    }
}

static bool print(struct request *request, struct report *report, struct ptop_error *err) {
    struct page *page = &request->page;
    const struct ptop_profile *profile = report->profile;
    const struct ptop_locks *locks = &report->locks;
    TRY(context_print(page, "Capture", &request->inputs[0], err));
    page_field(page, "Locks", "%s",
               locks->locks.len               ? lock_totals(locks).text
               : ptop_has_lock_waits(profile) ? "no waits under this query"
               : ptop_has_lock_measure(profile)
                   ? "no waits"
                   : "none recorded; record again with ptop record --locks");
    for (uint32_t i = 0; i < locks->locks.len && i < report->limit; i++) {
        const struct ptop_lock *lock = &locks->locks.at[i];
        page_end_line(page);
        if (i == 0) {
            page_cells(page, "%9s %9s %9s  Lock", "Total", "Waits", "Longest");
            page_end_line(page);
        }
        print_figures(page, lock->figures, true);
        page_words(page, "%s (%s)", ptop_function_name(profile, ptop_lock_function(profile, lock)),
                   lock_remark(profile, locks, lock).text);
        for (enum ptop_lock_role role = 0; role < PTOP_LOCK_ROLES; role++)
            print_sites(page, report, lock, role);
    }
    if (locks->locks.len > report->limit)
        page_truncation(page, report->limit);
    return true;
}

static void emit_place(struct emitter *json, const struct ptop_profile *profile,
                       ptop_stack_id stack) {
    const struct ptop_location *place = &profile->locations.at[profile->stacks.location[stack.i].i];
    emit_string(json, "name", ptop_function_name(profile, place->function));
    emit_optional_string(json, "file",
                         ptop_string(profile, profile->functions.at[place->function.i].file));
    if (place->line)
        emit_count(json, "line", place->line);
}

/* Root first, and without the lock. */
static bool emit_stack(struct emitter *json, struct report *report, ptop_stack_id stack,
                       struct ptop_error *err) {
    const struct ptop_profile *profile = report->profile;
    report->path.len = 0;
    while ((stack = profile->stacks.parent[stack.i]).i)
        TRY(PTOP_PUSH(&report->path, err, stack));
    emit_list(json, "stack");
    for (uint32_t i = report->path.len; i-- > 0;) {
        emit_object(json, NULL);
        emit_place(json, profile, report->path.at[i]);
        emit_end_object(json);
    }
    emit_end_list(json);
    return true;
}

static void emit_figures(struct emitter *json, struct ptop_wait_figures figures) {
    emit_count(json, "waitCount", figures.count);
    emit_integer(json, "totalNanos", figures.total);
    emit_integer(json, "maxNanos", figures.longest);
}

static bool emit_party(struct emitter *json, struct report *report,
                       const struct ptop_lock_party *party, struct ptop_error *err) {
    const struct ptop_profile *profile = report->profile;
    emit_object(json, NULL);
    emit_count(json, "thread", party->thread.i);
    emit_string(json, "threadName",
                ptop_string(profile, profile->threads.at[party->thread.i].name));
    if (party->role == PTOP_LOCK_WAITER)
        emit_figures(json, party->figures);
    else
        emit_integer(json, "totalNanos", party->figures.total);
    if (party->role == PTOP_LOCK_UNFINISHED) {
        emit_bool(json, "deadlock", party->is_deadlock);
        if (party->holder.i != PTOP_NO_ROW)
            emit_count(json, "holderThread", party->holder.i);
    }
    TRY(emit_stack(json, report, party->stack, err));
    emit_end_object(json);
    return true;
}

static void emit_sites(struct emitter *json, const struct report *report,
                       const struct ptop_lock *lock, enum ptop_lock_role role) {
    const struct ptop_profile *profile = report->profile;
    emit_list(json, role == PTOP_LOCK_WAITER ? "waitSites" : "holdSites");
    for (uint32_t row = lock->sites[role].first; row < lock->sites[role].end; row++) {
        const struct ptop_lock_site *site = &report->locks.sites.at[row];
        const ptop_stack_id call =
            profile->stacks.parent[report->locks.parties.at[site->party].stack.i];
        emit_object(json, NULL);
        emit_place(json, profile, ptop_lock_site(profile, call));
        emit_count(json, "threadCount", site->thread_count);
        if (role == PTOP_LOCK_WAITER)
            emit_figures(json, site->figures);
        else
            emit_integer(json, "totalNanos", site->figures.total);
        emit_end_object(json);
    }
    emit_end_list(json);
}

static bool emit_lock(struct emitter *json, struct report *report, const struct ptop_lock *lock,
                      struct ptop_error *err) {
    static const char *const keys[PTOP_LOCK_ROLES] = {[PTOP_LOCK_UNFINISHED] = "unfinished",
                                                      [PTOP_LOCK_WAITER] = "waiters",
                                                      [PTOP_LOCK_HOLDER] = "holders"};
    const struct ptop_profile *profile = report->profile;
    const ptop_function_id function = ptop_lock_function(profile, lock);
    const uint64_t address = profile->locations.at[lock->location.i].address;
    char digits[24] = "";
    if (address)
        snprintf(digits, sizeof digits, "0x%" PRIx64, address);
    emit_object(json, NULL);
    emit_string(json, "name", ptop_function_name(profile, function));
    emit_string(json, "kind", ptop_function_library(profile, function));
    emit_optional_string(json, "address", digits);
    emit_string(json, "pid", ptop_string(profile, lock->pid));
    emit_figures(json, lock->figures);
    for (enum ptop_lock_role role = 0; role < PTOP_LOCK_ROLES; role++) {
        emit_list(json, keys[role]);
        for (uint32_t row = lock->parties[role].first; row < lock->parties[role].end; row++)
            TRY(emit_party(json, report, &report->locks.parties.at[row], err));
        emit_end_list(json);
    }
    emit_sites(json, report, lock, PTOP_LOCK_WAITER);
    emit_sites(json, report, lock, PTOP_LOCK_HOLDER);
    emit_end_object(json);
    return true;
}

static bool emit(struct request *request, struct report *report, struct ptop_error *err) {
    struct emitter *json = &request->json;
    const struct ptop_locks *locks = &report->locks;
    TRY(context_begin_result(json, &locks_command, &request->inputs[0], err));
    emit_bool(json, "truncated", locks->locks.len > report->limit);
    emit_bool(json, "recorded", ptop_has_lock_measure(report->profile));
    emit_count(json, "lockCount", locks->locks.len);
    emit_figures(json, locks->figures);
    emit_list(json, "locks");
    for (uint32_t i = 0; i < locks->locks.len && i < report->limit; i++)
        TRY(emit_lock(json, report, &locks->locks.at[i], err));
    emit_end_list(json);
    emit_end_object(json);
    return true;
}

static bool gather(struct input *input, struct report *report, struct ptop_error *err) {
    struct ptop_query *query = &input->capture.query;
    TRY(!ptop_has_lock_measure(report->profile) ||
        ptop_query_set(query, PTOP_OPTION_MEASURE, PTOP_LOCK_WAIT_MEASURE, err));
    return input_analyse(input, PTOP_MERGE_BY_FUNCTION, err) &&
           ptop_locks_fill(&report->locks, report->profile, query,
                           &ptop_analysis_result(input->analysis)->scope, err);
}

static bool run(struct request *request, struct ptop_error *err) {
    struct report report = {.profile = request->inputs[0].capture.profile,
                            .limit = settings_limit(request->settings, TEXT_LOCKS)};
    const bool done = gather(&request->inputs[0], &report, err) &&
                      (request->settings->json ? emit : print)(request, &report, err);
    ptop_locks_free(&report.locks);
    free(report.path.at);
    return done;
}

const struct command locks_command = {
    .name = "locks",
    .operands = "SOURCE",
    .summary = "List the locks that threads waited for, and who held them",
    .description = "Lists the locks in a capture that was recorded with --locks. For each lock it "
                   "shows which threads waited for it, which threads held it, and where in the "
                   "code. Locks with a wait that never ended come first. The measure is always "
                   "lock-wait. By default the text shows 10 locks, and 5 places for each.",
    .examples = {{"List the locks, after record --locks", "ptop locks app.ptop"}},
    .input_count = 1,
    .options = OPTION_BIT(OPTION_LIMIT),
    .takes_query = true,
    .run = run,
};
