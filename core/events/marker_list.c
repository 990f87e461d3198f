#include "core/events/marker_list.h"

#include <stdlib.h>

#include "core/base/sort.h"
#include "core/query/marker_search.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

bool ptop_marker_list_fill(struct ptop_marker_list *list, const struct ptop_profile *profile,
                           const struct ptop_scope *scope, struct ptop_text search,
                           struct ptop_error *err) {
    struct ptop_fields scratch = {0};
    bool ok = true;
    list->len = 0;
    for (uint32_t i = 0; ok && i < scope->threads.len; i++) {
        const ptop_thread_id id = scope->threads.at[i];
        const struct ptop_thread *thread = &profile->threads.at[id.i];
        for (uint32_t row = 0; ok && row < thread->markers.len; row++) {
            const struct ptop_marker *marker = &thread->markers.at[row];
            bool matches = false;
            ok = ptop_progress_check_at("searching markers", row, thread->markers.len, err);
            if (ok && ptop_scope_touches(scope, marker->time))
                ok = ptop_marker_matches(profile, thread, marker, search, &scratch, &matches, err);
            if (ok && matches)
                ok = PTOP_PUSH(list, err, (struct ptop_marker_entry){marker->time, id, row});
        }
    }
    ptop_fields_free(&scratch);
    return ok;
}

static inline bool by_start(const void *left, const void *right) {
    const struct ptop_marker_entry *a = left, *b = right;
    if (a->time.start != b->time.start)
        return a->time.start < b->time.start;
    return ptop_pair(a->thread.i, a->row) < ptop_pair(b->thread.i, b->row);
}

static inline bool by_length(const void *left, const void *right) {
    const struct ptop_marker_entry *a = left, *b = right;
    const int64_t first = ptop_range_length(a->time), second = ptop_range_length(b->time);
    return first != second ? first > second : by_start(left, right);
}

bool ptop_marker_list_sort(struct ptop_marker_list *list, bool longest_first,
                           struct ptop_error *err) {
    if (list->len == 0)
        return true;
    struct ptop_marker_entry *copy;
    TRY(PTOP_NEW(copy, list->len, err));
    memcpy(copy, list->at, list->len * sizeof *copy);
    const bool ok = longest_first ? ptop_sort(copy, list->len, sizeof *copy, by_length, err)
                                  : ptop_sort(copy, list->len, sizeof *copy, by_start, err);
    if (ok)
        memcpy(list->at, copy, list->len * sizeof *copy);
    free(copy);
    return ok;
}

static bool add_to_total(struct ptop_marker_totals *totals, struct ptop_map *rows,
                         const struct ptop_marker *marker, struct ptop_error *err) {
    uint32_t *row_plus_one = ptop_map_slot(rows, marker->name.i, err);
    TRY(row_plus_one);
    if (*row_plus_one == 0) {
        const struct ptop_marker_total none = {.name = marker->name, .category = marker->category};
        TRY(PTOP_PUSH(totals, err, none));
        *row_plus_one = totals->len;
    }
    struct ptop_marker_total *total = &totals->at[*row_plus_one - 1];
    total->count++;
    total->instants += marker->kind == PTOP_MARKER_INSTANT;
    if (marker->kind == PTOP_MARKER_INTERVAL) {
        const int64_t length = ptop_range_length(marker->time);
        total->timed++;
        total->total = ptop_time_add(total->total, length);
        total->longest = PTOP_MAX(total->longest, length);
    }
    return true;
}

bool ptop_marker_totals_fill(struct ptop_marker_totals *totals, const struct ptop_profile *profile,
                             const struct ptop_marker_list *list, struct ptop_error *err) {
    struct ptop_map rows = {0};
    bool ok = true;
    totals->len = 0;
    for (uint32_t i = 0; ok && i < list->len; i++)
        ok = ptop_progress_check_at("adding up markers", i, list->len, err) &&
             add_to_total(totals, &rows, ptop_marker_of(profile, list->at[i]), err);
    ptop_map_free(&rows);
    return ok;
}

static int most_first(const void *left, const void *right) {
    const struct ptop_marker_total *a = left, *b = right;
    return a->count != b->count ? ORDER(b->count, a->count) : ORDER(a->name.i, b->name.i);
}

static int largest_first(const void *left, const void *right) {
    const struct ptop_marker_total *a = left, *b = right;
    return a->total != b->total ? ORDER(b->total, a->total) : most_first(left, right);
}

void ptop_marker_totals_sort(struct ptop_marker_totals *totals, bool by_count) {
    if (totals->len)
        qsort(totals->at, totals->len, sizeof *totals->at, by_count ? most_first : largest_first);
}
