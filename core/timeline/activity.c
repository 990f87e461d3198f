#include "core/timeline/activity.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/base/progress.h"

enum { FEWEST_BLOCK_ROWS = 16 };

static const char task[] = "adding up activity";

static struct ptop_range time_at(const struct ptop_activity *activity, uint32_t position) {
    return ptop_event_time(&activity->events, activity->rows.at[position]);
}

static ptop_category_id category_at(const struct ptop_activity *activity, uint32_t position) {
    const ptop_stack_id stack = activity->events.series->stack[activity->rows.at[position]];
    return stack.i ? activity->profile->stacks.category[stack.i] : (ptop_category_id){0};
}

struct ptop_range ptop_activity_cover(const struct ptop_activity *activity, uint32_t position) {
    struct ptop_range cover = time_at(activity, position);
    if (activity->basis == PTOP_BY_CPU && position > 0) {
        cover.start = INT64_MIN;
    } else if (activity->basis != PTOP_BY_SPANS && activity->interval > 0) {
        const double weight =
            ptop_sample_weight(activity->events.series, activity->rows.at[position]);
        const double time = fmin(weight * activity->time_per_unit, 0x1p62);
        cover.start = ptop_time_subtract(
            cover.end, time > (double)activity->interval ? (int64_t)time : activity->interval);
    }
    const int64_t earliest =
        position ? time_at(activity, position - 1).end : activity->profile->extent.start;
    cover.start = PTOP_MAX(cover.start, earliest);
    return cover;
}

static double amount_at(const struct ptop_activity *activity, uint32_t position) {
    const struct ptop_series *series = activity->events.series;
    const uint32_t row = activity->rows.at[position];
    if (activity->basis != PTOP_BY_SPANS &&
        !ptop_event_filter_keeps(activity->event_filter, activity->thread, series, row))
        return 0;
    if (activity->basis == PTOP_BY_CPU)
        return series->cpu[row];
    if (!series->stack[row].i || category_at(activity, position).i == activity->idle.i)
        return 0;
    return activity->basis == PTOP_BY_SPANS
               ? (double)ptop_range_length(ptop_activity_cover(activity, position))
               : ptop_sample_weight(series, row);
}

static void drop_enclosed_spans(struct ptop_activity *activity) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < activity->rows.len; i++)
        if (kept == 0 || time_at(activity, i).end > time_at(activity, kept - 1).end)
            activity->rows.at[kept++] = activity->rows.at[i];
    activity->rows.len = kept;
}

static bool order_rows(struct ptop_activity *activity, struct ptop_error *err) {
    const struct ptop_series *series = activity->events.series;
    for (uint32_t row = 0; row < series->len; row++) {
        TRY(ptop_progress_check_at(task, row, series->len, err));
        if (!series->duration || !series->has_parent[row])
            TRY(PTOP_PUSH(&activity->rows, err, row));
    }
    TRY(ptop_events_sort(&activity->events, &activity->rows, err));
    if (series->duration)
        drop_enclosed_spans(activity);
    return true;
}

void ptop_activity_recount(struct ptop_activity *activity) {
    const size_t categories = activity->category_count;
    const size_t blocks = activity->rows.len / activity->block_rows + 1;
    uint32_t position = 0;
    for (size_t block = 1; block < blocks; block++) {
        ptop_progress_report_at(task, block, blocks);
        double *sums = activity->sums + block * categories;
        memcpy(sums, sums - categories, categories * sizeof *sums);
        for (; position < block * activity->block_rows; position++)
            sums[category_at(activity, position).i] += amount_at(activity, position);
    }
}

static bool add_up(struct ptop_activity *activity, struct ptop_error *err) {
    uint32_t categories = 1;
    for (uint32_t i = 0; i < activity->rows.len; i++)
        categories = PTOP_MAX(categories, category_at(activity, i).i + 1U);
    activity->category_count = categories;
    /* This keeps the sums within eight bytes a row, however many categories there are. */
    activity->block_rows = PTOP_MAX(FEWEST_BLOCK_ROWS, categories);
    const size_t blocks = activity->rows.len / activity->block_rows + 1;
    TRY(PTOP_NEW(activity->sums, blocks * categories, err) &&
        PTOP_NEW(activity->scratch, categories, err));
    ptop_activity_recount(activity);
    return true;
}

bool ptop_activity_build(const struct ptop_profile *profile, ptop_thread_id thread,
                         const struct ptop_series *series,
                         const struct ptop_event_filter *event_filter, struct ptop_activity *out,
                         struct ptop_error *err) {
    const struct ptop_measure *measure = &profile->measures.at[series->measure.i];
    *out = (struct ptop_activity){.profile = profile,
                                  .event_filter = event_filter,
                                  .thread = thread,
                                  .events.series = series,
                                  .basis = series->duration ? PTOP_BY_SPANS
                                           : series->cpu    ? PTOP_BY_CPU
                                                            : PTOP_BY_WEIGHT,
                                  .interval = measure->interval,
                                  .idle = ptop_idle_category(profile)};
    out->unit = out->basis == PTOP_BY_WEIGHT ? measure->unit : PTOP_UNIT_NANOSECONDS;
    out->time_per_unit = out->unit == PTOP_UNIT_NANOSECONDS ? 1
                         : out->unit == PTOP_UNIT_SAMPLES   ? (double)measure->interval
                                                            : 0;
    return order_rows(out, err) && add_up(out, err);
}

void ptop_activity_free(struct ptop_activity *activity) {
    free(activity->rows.at);
    free(activity->sums);
    free(activity->scratch);
    *activity = (struct ptop_activity){0};
}

uint32_t ptop_activity_find(const struct ptop_activity *activity, int64_t time) {
    uint32_t position;
    PTOP_BISECT(position, activity->rows.len, time_at(activity, position).end < time);
    return position;
}

uint32_t ptop_activity_next_counted(const struct ptop_activity *activity, uint32_t first,
                                    uint32_t end) {
    const size_t size = activity->block_rows, categories = activity->category_count;
    const size_t block = (first + size - 1) / size;
    for (; first < end && first < block * size; first++)
        if (amount_at(activity, first) != 0)
            return first;
    if (first == end)
        return end;
    /* The running sums stay the same over blocks without an amount. */
    const double *sums = activity->sums + block * categories;
    uint32_t empty;
    PTOP_BISECT(empty, (uint32_t)(end / size - block),
                memcmp(sums, sums + (empty + 1) * categories, categories * sizeof *sums) == 0);
    for (first += (uint32_t)(empty * size); first < end && amount_at(activity, first) == 0;)
        first++;
    return first;
}

static void tally_each(struct ptop_activity *activity, size_t first, size_t end) {
    for (uint32_t i = (uint32_t)first; i < end; i++)
        activity->scratch[category_at(activity, i).i] += amount_at(activity, i);
}

static void tally(struct ptop_activity *activity, uint32_t first, uint32_t end) {
    const size_t size = activity->block_rows, categories = activity->category_count;
    const size_t low = (first + size - 1) / size, high = end / size;
    if (low >= high) {
        tally_each(activity, first, end);
        return;
    }
    tally_each(activity, first, low * size);
    tally_each(activity, high * size, end);
    for (size_t i = 0; i < categories; i++)
        activity->scratch[i] +=
            activity->sums[high * categories + i] - activity->sums[low * categories + i];
}

/* False when the event has no part in the range. */
static bool tally_part(struct ptop_activity *activity, uint32_t position, struct ptop_range range) {
    const struct ptop_range cover = ptop_activity_cover(activity, position);
    const int64_t whole = ptop_range_length(cover);
    const int64_t part = ptop_range_length(ptop_range_intersect(cover, range));
    if (whole ? part == 0 : cover.end >= range.end)
        return false;
    activity->scratch[category_at(activity, position).i] +=
        amount_at(activity, position) * (whole ? (double)part / (double)whole : 1);
    return true;
}

/* Looks only so far for an event that counts for the leading category. */
static uint32_t typical(const struct ptop_activity *activity, uint32_t first,
                        struct ptop_busy busy) {
    enum { MOST_TRIES = 32 };
    for (uint32_t i = 0; busy.amount != 0 && i < PTOP_MIN(busy.count, MOST_TRIES); i++) {
        const uint32_t position = first + (busy.count / 2 + i) % busy.count;
        if (category_at(activity, position).i == busy.category.i &&
            amount_at(activity, position) != 0)
            return position;
    }
    return first + busy.count / 2;
}

struct ptop_busy ptop_activity_in(struct ptop_activity *activity, struct ptop_range range) {
    struct ptop_busy busy = {.row = PTOP_NO_ROW};
    const uint32_t first = ptop_activity_find(activity, range.start);
    if (first == activity->rows.len || range.start >= range.end)
        return busy;
    const uint32_t end = ptop_activity_find(activity, range.end);
    memset(activity->scratch, 0, activity->category_count * sizeof *activity->scratch);
    busy.count = end - first;
    if (busy.count) {
        tally_part(activity, first, range);
        tally(activity, first + 1, end);
    }
    if (end < activity->rows.len && tally_part(activity, end, range) && !busy.count)
        busy.row = activity->rows.at[end];

    double most = 0;
    for (uint32_t i = 0; i < activity->category_count; i++) {
        busy.amount += activity->scratch[i];
        if (fabs(activity->scratch[i]) > most) {
            most = fabs(activity->scratch[i]);
            busy.category.i = (uint16_t)i;
        }
    }
    if (busy.count)
        busy.row = activity->rows.at[typical(activity, first, busy)];
    return busy;
}
