#include "core/events/locks.h"

#include <stdlib.h>

#include "core/events/lock_sites.h"
#include "core/model/lock_model.h"
#include "core/model/lock_waits.h"
#include "core/model/measures.h"
#include "core/query/event_filter.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* What a thread is waiting for when its spans end. */
struct last_wait {
    ptop_stack_id stack; /* or none */
    ptop_thread_id holder;
};

struct tally {
    struct ptop_locks *out;
    const struct ptop_profile *profile;
    const struct ptop_scope *scope;
    struct ptop_error *err;
    struct ptop_event_filter event_filter;
    struct ptop_fields fields;
    struct ptop_map lock_rows, party_rows[PTOP_LOCK_ROLES]; /* to one more than a row */
    struct ptop_map thread_rows;                            /* by pid and tid, and by tid alone */
    struct ptop_map pooled;                                 /* one thread's pools, by start */
    struct last_wait *last_waits;                           /* by thread */
    struct ptop_map site_rows,
        site_threads; /* of one lock and role; the second by site and thread */
};

/* A wait, or a pool of them. */
struct wait {
    ptop_stack_id stack;
    uint64_t count;
    int64_t length;
    bool is_kept;
    const struct ptop_marker *going_on; /* if the wait has no end */
};

static ptop_measure_id span_measure(const struct ptop_profile *profile, const char *name) {
    const ptop_measure_id id = ptop_find_measure(profile, name);
    const bool is_of_spans = id.i != PTOP_NO_ROW && profile->measures.at[id.i].kind == PTOP_SPANS;
    return is_of_spans ? id : (ptop_measure_id){PTOP_NO_ROW};
}

bool ptop_has_lock_measure(const struct ptop_profile *profile) {
    return span_measure(profile, PTOP_LOCK_WAIT_MEASURE).i != PTOP_NO_ROW;
}

bool ptop_has_lock_waits(const struct ptop_profile *profile) {
    return ptop_measure_has_events(profile, span_measure(profile, PTOP_LOCK_WAIT_MEASURE));
}

static bool map_row(struct ptop_map *map, uint64_t key, uint32_t row, struct ptop_error *err) {
    uint32_t *slot = ptop_map_slot(map, key, err);
    TRY(slot);
    *slot = row + 1;
    return true;
}

/* *out is zeroed when the marker has no such field. */
static bool read_field(struct tally *tally, const struct ptop_thread *thread,
                       const struct ptop_marker *marker, const char *key, struct ptop_field *out) {
    *out = (struct ptop_field){0};
    TRY(ptop_marker_read_fields(tally->profile, thread, marker, &tally->fields, tally->err));
    for (uint32_t i = 0; i < tally->fields.list.len; i++)
        if (ptop_text_is(tally->fields.list.at[i].key, key))
            *out = tally->fields.list.at[i];
    return true;
}

static bool find_holder(struct tally *tally, const struct ptop_thread *waiter,
                        const struct ptop_marker *marker, ptop_thread_id *out) {
    struct ptop_field field;
    ptop_string_id tid;
    out->i = PTOP_NO_ROW;
    TRY(read_field(tally, waiter, marker, PTOP_HOLDER_FIELD, &field));
    if (field.text.len && ptop_strings_find(&tally->profile->strings, field.text, &tid)) {
        const uint32_t sibling = ptop_map_get(&tally->thread_rows, ptop_pair(waiter->pid.i, tid.i));
        out->i = (sibling ? sibling : ptop_map_get(&tally->thread_rows, ptop_pair(0, tid.i))) - 1;
    }
    return true;
}

/* Whether the query keeps any of the span; the time that it keeps is added to *length. */
static bool weigh(const struct tally *tally, ptop_thread_id thread,
                  const struct ptop_series *series, uint32_t row, int64_t *length) {
    struct ptop_range time;
    TRY(ptop_scope_clip_span(tally->scope, series, row, &time) &&
        ptop_event_filter_keeps(&tally->event_filter, thread, series, row));
    *length = ptop_time_add(
        *length, tally->event_filter.times.len
                     ? ptop_intervals_overlap(&tally->event_filter.times.at[thread.i], time)
                     : ptop_range_length(time));
    return true;
}

static struct wait read_wait(const struct tally *tally, ptop_thread_id id,
                             const struct ptop_series *series, uint32_t row,
                             uint32_t *marker_cursor) {
    const struct ptop_range time = ptop_span_range(series, row);
    struct wait wait = {.stack = series->stack[row],
                        .count = ptop_waits_in_span(&tally->pooled, time.start),
                        .going_on =
                            ptop_still_waiting(tally->profile, &tally->profile->threads.at[id.i],
                                               time, marker_cursor)};
    wait.is_kept = weigh(tally, id, series, row, &wait.length);
    return wait;
}

static void add_figures(struct ptop_wait_figures *sum, struct ptop_wait_figures more) {
    sum->count += more.count;
    sum->total = ptop_time_add(sum->total, more.total);
    sum->longest = PTOP_MAX(sum->longest, more.longest);
}

static uint64_t lock_key(const struct ptop_profile *profile, const struct ptop_lock_party *party) {
    return ptop_pair(profile->threads.at[party->thread.i].pid.i,
                     profile->stacks.location[party->stack.i].i);
}

static bool add_party(struct tally *tally, const struct ptop_lock_party *party) {
    struct ptop_locks *out = tally->out;
    uint32_t *row = ptop_map_slot(&tally->party_rows[party->role],
                                  ptop_pair(party->thread.i, party->stack.i), tally->err);
    TRY(row);
    if (*row && party->role != PTOP_LOCK_UNFINISHED) {
        add_figures(&out->parties.at[*row - 1].figures, party->figures);
        return true;
    }
    *row = out->parties.len + 1;
    return PTOP_PUSH(&out->parties, tally->err, *party);
}

static bool add_wait(struct tally *tally, ptop_thread_id thread, const struct wait *wait,
                     ptop_thread_id holder) {
    const struct ptop_profile *profile = tally->profile;
    struct ptop_locks *out = tally->out;
    struct ptop_lock_party party = {
        .thread = thread,
        .stack = wait->stack,
        .figures = {wait->count, wait->length, wait->length / (int64_t)wait->count},
        .role = PTOP_LOCK_WAITER,
        .holder = holder};
    const struct ptop_lock lock = {.pid = profile->threads.at[thread.i].pid,
                                   .location = profile->stacks.location[wait->stack.i]};
    uint32_t *row = ptop_map_slot(&tally->lock_rows, lock_key(profile, &party), tally->err);
    TRY(row && (*row || PTOP_PUSH(&out->locks, tally->err, lock)));
    *row = *row ? *row : out->locks.len;
    party.lock = *row - 1;
    out->spans_processes |= lock.pid.i != out->locks.at[0].pid.i;
    add_figures(&out->locks.at[party.lock].figures, party.figures);
    add_figures(&out->figures, party.figures);
    TRY(add_party(tally, &party));
    out->unfinished += wait->going_on != NULL;
    party.role = PTOP_LOCK_UNFINISHED;
    return !wait->going_on || add_party(tally, &party);
}

/* A file that was written under a filter has a span for each caller too, just before its callee. */
static bool is_a_caller(const struct ptop_profile *profile, const struct ptop_series *series,
                        uint32_t row) {
    return row + 1 < series->len && series->has_parent[row + 1] &&
           profile->stacks.parent[series->stack[row + 1].i].i == series->stack[row].i;
}

/* A thread that is not selected may still be a link in a deadlock. */
static bool add_waits(struct tally *tally, ptop_thread_id id, const struct ptop_series *series,
                      bool is_selected) {
    const struct ptop_thread *thread = &tally->profile->threads.at[id.i];
    TRY(ptop_index_pooled_waits(tally->profile, thread, &tally->pooled, tally->err));
    uint32_t marker_cursor = 0;
    for (uint32_t row = is_selected ? 0 : series->len - 1; row < series->len; row++) {
        if (is_a_caller(tally->profile, series, row))
            continue;
        const struct wait wait = read_wait(tally, id, series, row, &marker_cursor);
        ptop_thread_id holder = {PTOP_NO_ROW};
        TRY(!wait.going_on || find_holder(tally, thread, wait.going_on, &holder));
        tally->last_waits[id.i] = (struct last_wait){{wait.going_on ? wait.stack.i : 0}, holder};
        TRY(!is_selected || !wait.is_kept || !wait.stack.i || add_wait(tally, id, &wait, holder));
    }
    return true;
}

static bool add_holds(struct tally *tally, ptop_thread_id thread,
                      const struct ptop_series *series) {
    for (uint32_t row = 0; row < series->len; row++) {
        struct ptop_lock_party party = {
            .thread = thread, .stack = series->stack[row], .role = PTOP_LOCK_HOLDER};
        struct ptop_range time;
        const uint32_t lock = ptop_map_get(&tally->lock_rows, lock_key(tally->profile, &party));
        if (!lock || !ptop_scope_clip_span(tally->scope, series, row, &time))
            continue;
        party.lock = lock - 1;
        party.figures.total = ptop_range_length(time);
        TRY(add_party(tally, &party));
    }
    return true;
}

/* A chain of more holders than there are threads has come round. */
static void follow_holders(const struct tally *tally, struct ptop_lock_party *party) {
    ptop_thread_id holder = party->holder;
    if (holder.i != PTOP_NO_ROW)
        party->holder_stack = tally->last_waits[holder.i].stack;
    uint32_t steps = 0;
    while (holder.i != PTOP_NO_ROW && tally->last_waits[holder.i].stack.i &&
           steps++ < tally->profile->threads.len)
        holder = tally->last_waits[holder.i].holder;
    party->is_deadlock = steps > tally->profile->threads.len;
}

static int by_lock_and_role(const void *left, const void *right) {
    const struct ptop_lock_party *a = left, *b = right;
    if (a->lock != b->lock || a->role != b->role)
        return ORDER(ptop_pair(a->lock, a->role), ptop_pair(b->lock, b->role));
    if (a->figures.total != b->figures.total)
        return ORDER(b->figures.total, a->figures.total);
    return ORDER(ptop_pair(a->thread.i, a->stack.i), ptop_pair(b->thread.i, b->stack.i));
}

static int worst_first(const void *left, const void *right) {
    const struct ptop_lock *a = left, *b = right;
    const int a_trouble = a->is_deadlocked + (ptop_lock_party_count(a, PTOP_LOCK_UNFINISHED) != 0);
    const int b_trouble = b->is_deadlocked + (ptop_lock_party_count(b, PTOP_LOCK_UNFINISHED) != 0);
    if (a_trouble != b_trouble)
        return ORDER(b_trouble, a_trouble);
    if (a->figures.total != b->figures.total)
        return ORDER(b->figures.total, a->figures.total);
    return ORDER(ptop_pair(a->pid.i, a->location.i), ptop_pair(b->pid.i, b->location.i));
}

static void arrange(const struct tally *tally) {
    struct ptop_locks *out = tally->out;
    if (out->locks.len == 0)
        return;
    qsort(out->parties.at, out->parties.len, sizeof *out->parties.at, by_lock_and_role);
    for (uint32_t row = 0; row < out->parties.len; row++) {
        struct ptop_lock_party *party = &out->parties.at[row];
        struct ptop_lock *lock = &out->locks.at[party->lock];
        struct ptop_rows *rows = &lock->parties[party->role];
        *rows = (struct ptop_rows){rows->end ? rows->first : row, row + 1};
        if (party->role == PTOP_LOCK_UNFINISHED)
            follow_holders(tally, party);
        lock->is_deadlocked |= party->is_deadlock;
    }
    qsort(out->locks.at, out->locks.len, sizeof *out->locks.at, worst_first);
}

static uint32_t shared_callers(const struct ptop_profile *profile, ptop_stack_id a, ptop_stack_id b,
                               uint32_t most) {
    uint32_t count = 0;
    for (; a.i != b.i && count < most; count++) {
        a = ptop_lock_caller(profile, a);
        b = ptop_lock_caller(profile, b);
        if (!a.i != !b.i ||
            (a.i && ptop_stack_function(profile, a).i != ptop_stack_function(profile, b).i))
            return count;
    }
    return most;
}

/* The parties must come with the largest first. */
static bool add_to_site(struct tally *tally, uint32_t party_row) {
    const struct ptop_profile *profile = tally->profile;
    struct ptop_locks *out = tally->out;
    const struct ptop_lock_party *party = &out->parties.at[party_row];
    const ptop_stack_id call = profile->stacks.parent[party->stack.i],
                        stack = ptop_lock_site(profile, call);
    const struct ptop_location *place = &profile->locations.at[profile->stacks.location[stack.i].i];
    const uint64_t key =
        party->role == PTOP_LOCK_UNFINISHED
            ? party_row
            : ptop_pair(place->function.i, place->line << 2 | ptop_lock_access_of(profile, call));
    uint32_t *row = ptop_map_slot(&tally->site_rows, key, tally->err);
    const struct ptop_lock_site first = {.party = party_row, .shared_callers = UINT32_MAX};
    TRY(row && (*row || PTOP_PUSH(&out->sites, tally->err, first)));
    *row = *row ? *row : out->sites.len;
    struct ptop_lock_site *site = &out->sites.at[*row - 1];
    uint32_t *is_counted =
        ptop_map_slot(&tally->site_threads, ptop_pair(*row, party->thread.i), tally->err);
    TRY(is_counted);
    site->thread_count += !*is_counted;
    *is_counted = true;
    add_figures(&site->figures, party->figures);
    const ptop_stack_id first_call = profile->stacks.parent[out->parties.at[site->party].stack.i];
    site->shared_callers =
        shared_callers(profile, ptop_lock_site(profile, first_call), stack, site->shared_callers);
    return true;
}

static int largest_site_first(const void *left, const void *right) {
    const struct ptop_lock_site *a = left, *b = right;
    return a->figures.total != b->figures.total ? ORDER(b->figures.total, a->figures.total)
                                                : ORDER(a->party, b->party);
}

static bool add_sites(struct tally *tally, struct ptop_lock *lock, enum ptop_lock_role role) {
    struct ptop_locks *out = tally->out;
    const uint32_t first = out->sites.len;
    ptop_map_free(&tally->site_rows);
    ptop_map_free(&tally->site_threads);
    for (uint32_t row = lock->parties[role].first; row < lock->parties[role].end; row++)
        TRY(add_to_site(tally, row));
    lock->sites[role] = (struct ptop_rows){first, out->sites.len};
    if (out->sites.len > first)
        qsort(out->sites.at + first, out->sites.len - first, sizeof *out->sites.at,
              largest_site_first);
    return true;
}

static bool add_all(struct tally *tally) {
    const struct ptop_profile *profile = tally->profile;
    const struct ptop_thread *threads = profile->threads.at;
    const ptop_measure_id waits = span_measure(profile, PTOP_LOCK_WAIT_MEASURE);
    const ptop_measure_id holds = span_measure(profile, PTOP_LOCK_HELD_MEASURE);
    for (uint32_t i = 0; i < profile->threads.len; i++)
        TRY(map_row(&tally->thread_rows, ptop_pair(threads[i].pid.i, threads[i].tid.i), i,
                    tally->err) &&
            map_row(&tally->thread_rows, ptop_pair(0, threads[i].tid.i), i, tally->err));
    uint32_t selected = 0;
    for (ptop_thread_id id = {0}; id.i < profile->threads.len; id.i++) {
        const bool is_selected =
            selected < tally->scope->threads.len && tally->scope->threads.at[selected].i == id.i;
        const struct ptop_series *series = ptop_thread_series(&threads[id.i], waits);
        selected += is_selected;
        TRY(!series || !series->len || add_waits(tally, id, series, is_selected));
    }
    for (ptop_thread_id id = {0}; id.i < profile->threads.len; id.i++) {
        const struct ptop_series *series = ptop_thread_series(&threads[id.i], holds);
        TRY(!series || add_holds(tally, id, series));
    }
    arrange(tally);
    for (uint32_t i = 0; i < tally->out->locks.len; i++)
        for (enum ptop_lock_role role = 0; role < PTOP_LOCK_ROLES; role++)
            TRY(add_sites(tally, &tally->out->locks.at[i], role));
    return true;
}

bool ptop_locks_fill(struct ptop_locks *out, const struct ptop_profile *profile,
                     const struct ptop_query *query, const struct ptop_scope *scope,
                     struct ptop_error *err) {
    struct tally tally = {.out = out, .profile = profile, .scope = scope, .err = err};
    ptop_locks_free(out);
    const bool ok = PTOP_NEW(tally.last_waits, profile->threads.len, err) &&
                    ptop_event_filter_build(profile, query, &tally.event_filter, err) &&
                    add_all(&tally);
    free(tally.last_waits);
    ptop_event_filter_free(&tally.event_filter);
    ptop_fields_free(&tally.fields);
    ptop_map_free(&tally.lock_rows);
    for (size_t role = 0; role < PTOP_LOCK_ROLES; role++)
        ptop_map_free(&tally.party_rows[role]);
    ptop_map_free(&tally.thread_rows);
    ptop_map_free(&tally.pooled);
    ptop_map_free(&tally.site_rows);
    ptop_map_free(&tally.site_threads);
    if (!ok)
        ptop_locks_free(out);
    return ok;
}

void ptop_locks_free(struct ptop_locks *locks) {
    free(locks->locks.at);
    free(locks->parties.at);
    free(locks->sites.at);
    *locks = (struct ptop_locks){0};
}
