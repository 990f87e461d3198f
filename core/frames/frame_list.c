#include "core/frames/frame_list.h"

#include <stdlib.h>

#include "core/base/bisect.h"

/* Adds the affected ids among those from `first` to `last`, which no kept frame has. */
static bool add_lost(struct ptop_frame_list *list, const struct ptop_completeness *completeness,
                     uint64_t first, uint64_t last, struct ptop_error *err) {
    first = PTOP_MAX(first, completeness->first_affected_frame);
    last = PTOP_MIN(last, completeness->last_affected_frame);
    if (completeness->first_affected_frame == 0 || first > last)
        return true;
    return PTOP_PUSH(&list->entries, err,
                     (struct ptop_frame_entry){.id = first, .last_id = last, .is_affected = true});
}

static bool add_kept(struct ptop_frame_list *list, const struct ptop_scope *scope,
                     const struct ptop_completeness *completeness, ptop_frame_row row,
                     struct ptop_error *err) {
    const struct ptop_frame *frame = &scope->frames.at[row.i];
    const struct ptop_frame_entry entry = {
        .id = frame->id,
        .last_id = frame->id,
        .start = frame->time.start,
        .duration = frame->duration,
        .row = row,
        .is_kept = true,
        .is_affected = ptop_frame_is_affected(completeness, frame->id),
    };
    TRY(PTOP_PUSH(&list->entries, err, entry));
    list->kept++;
    return true;
}

static bool add_entries(struct ptop_frame_list *list, const struct ptop_scope *scope,
                        const struct ptop_completeness *completeness, struct ptop_error *err) {
    uint64_t previous_id = 0;
    bool previous_shown = true;
    for (uint32_t row = 0; row < scope->frames.len; row++) {
        const struct ptop_frame *frame = &scope->frames.at[row];
        const bool shown = ptop_scope_shows_frame(scope, frame);
        if (shown && previous_shown)
            TRY(add_lost(list, completeness, previous_id + 1, frame->id - 1, err));
        if (shown)
            TRY(add_kept(list, scope, completeness, (ptop_frame_row){row}, err));
        previous_id = frame->id;
        previous_shown = shown;
    }
    return !previous_shown || previous_id == UINT64_MAX ||
           add_lost(list, completeness, previous_id + 1, UINT64_MAX, err);
}

static bool measure(struct ptop_frame_list *list, struct ptop_error *err) {
    int64_t *durations;
    TRY(PTOP_NEW(durations, list->entries.len, err));
    size_t count = 0;
    for (uint32_t row = 0; row < list->entries.len; row++)
        if (!list->entries.at[row].is_affected)
            durations[count++] = list->entries.at[row].duration;
    list->whole = ptop_distribution_of(durations, count);
    free(durations);
    return true;
}

struct ranked {
    int64_t duration;
    uint32_t row;
};

static int longest_first(const void *left, const void *right) {
    const struct ranked *a = left, *b = right;
    if (a->duration != b->duration)
        return a->duration > b->duration ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static bool rank(struct ptop_frame_list *list, struct ptop_error *err) {
    const uint32_t count = list->entries.len;
    struct ranked *ranked;
    TRY(PTOP_NEW(list->worst_first, count, err) && PTOP_NEW(ranked, count, err));
    for (uint32_t row = 0; row < count; row++) {
        const struct ptop_frame_entry *entry = &list->entries.at[row];
        ranked[row] = (struct ranked){entry->is_kept ? entry->duration : INT64_MIN, row};
    }
    qsort(ranked, count, sizeof *ranked, longest_first);
    for (uint32_t i = 0; i < count; i++)
        list->worst_first[i] = ranked[i].row;
    free(ranked);
    return true;
}

bool ptop_frame_list_build(const struct ptop_scope *scope,
                           const struct ptop_completeness *completeness,
                           struct ptop_frame_list *out, struct ptop_error *err) {
    *out = (struct ptop_frame_list){0};
    return add_entries(out, scope, ptop_scope_frame_losses(scope, completeness), err) &&
           measure(out, err) && rank(out, err);
}

bool ptop_frame_list_build_chosen(const struct ptop_scope *scope,
                                  const struct ptop_completeness *completeness,
                                  struct ptop_frame_list *out, struct ptop_error *err) {
    if (scope->frame.i == PTOP_NO_ROW)
        return ptop_frame_list_build(scope, completeness, out, err);
    *out = (struct ptop_frame_list){0};
    return add_kept(out, scope, ptop_scope_frame_losses(scope, completeness), scope->frame, err) &&
           measure(out, err) && rank(out, err);
}

void ptop_frame_list_free(struct ptop_frame_list *list) {
    free(list->entries.at);
    free(list->worst_first);
    *list = (struct ptop_frame_list){0};
}

uint32_t ptop_frame_list_find(const struct ptop_frame_list *list, uint64_t id) {
    uint32_t position;
    PTOP_BISECT(position, list->entries.len, list->entries.at[position].last_id < id);
    return position;
}

uint32_t ptop_frame_list_count_over(const struct ptop_frame_list *list, int64_t budget) {
    uint32_t position;
    PTOP_BISECT(position, list->kept,
                list->entries.at[list->worst_first[position]].duration > budget);
    return position;
}

uint32_t ptop_frame_list_count_affected(const struct ptop_frame_list *list) {
    return list->kept - (uint32_t)list->whole.count;
}

struct ptop_histogram ptop_frame_list_histogram(const struct ptop_frame_list *list,
                                                uint32_t most_bins, uint32_t *worst) {
    struct ptop_histogram bins = ptop_histogram_for(&list->whole, most_bins);
    for (uint32_t i = list->kept; bins.len && i-- > 0;) {
        const struct ptop_frame_entry *entry = &list->entries.at[list->worst_first[i]];
        if (entry->is_affected)
            continue;
        ptop_histogram_add(&bins, entry->duration);
        if (worst)
            worst[ptop_histogram_bin_of(&bins, entry->duration)] = list->worst_first[i];
    }
    return bins;
}
