#include "tui/commands/output/phase_changes.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tui/commands/output/phases.h"

/* One identity, and what each side knows of it. */
struct row {
    const struct ptop_profile *profile; /* of a side that has the phase */
    ptop_phase_id phase;
    const struct ptop_phase_totals *totals[SIDE_COUNT]; /* NULL on a side that lacks it */
    uint32_t position;
};

static const char *const side_keys[SIDE_COUNT] = {"left", "right"};

static struct row row_at(const struct phase_changes *changes, uint32_t position) {
    const struct ptop_phase_pair pair = changes->pairs.at[position];
    const ptop_phase_id phases[SIDE_COUNT] = {pair.left, pair.right};
    const enum side_index owner = pair.left.i != PTOP_NO_ROW ? SIDE_LEFT : SIDE_RIGHT;
    struct row row = {.profile = changes->inputs[owner].capture.profile,
                      .phase = phases[owner],
                      .position = position};
    for (enum side_index side = SIDE_LEFT; side < SIDE_COUNT; side++)
        if (phases[side].i != PTOP_NO_ROW)
            row.totals[side] = &changes->summaries[side].phases[phases[side].i];
    return row;
}

static bool has_p95(const struct row *row, enum side_index side) {
    return row->totals[side] && row->totals[side]->count > 0;
}

static int64_t p95_or_zero(const struct row *row, enum side_index side) {
    return has_p95(row, side) ? row->totals[side]->p95_us : 0;
}

static int64_t p95_change(const struct row *row) {
    return p95_or_zero(row, SIDE_RIGHT) - p95_or_zero(row, SIDE_LEFT);
}

/* A phase that ran on one side only ranks by all of its time. */
static int compare_largest_change_first(const void *left, const void *right) {
    const struct row *a = left, *b = right;
    const int64_t a_size = imaxabs(p95_change(a)), b_size = imaxabs(p95_change(b));
    if (a_size != b_size)
        return a_size > b_size ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static void print_durations(struct page *page, const struct row *row) {
    for (enum side_index side = SIDE_LEFT; side < SIDE_COUNT; side++)
        page_cells(page, "%9s ",
                   row->totals[side] ? phases_p95(*row->totals[side]).text : "absent");
    if (!has_p95(row, SIDE_LEFT) || !has_p95(row, SIDE_RIGHT)) {
        page_cells(page, "%9s %7s ", "-", "-");
        return;
    }
    const int64_t change = p95_change(row), base = p95_or_zero(row, SIDE_LEFT);
    page_cells(
        page, "%9s %7s ",
        quantity_signed(quantity_time((double)change * PTOP_NS_PER_US), (double)change).text,
        quantity_signed(quantity_percent((double)change, (double)base), base ? (double)change : 0)
            .text);
}

static void print_row(struct page *page, const struct row *row) {
    const struct ptop_phase *phase = &row->profile->phase_log.phases.at[row->phase.i];
    print_durations(page, row);
    bool is_only_skipped = true;
    for (enum side_index side = SIDE_LEFT; side < SIDE_COUNT; side++) {
        is_only_skipped = is_only_skipped && !has_p95(row, side);
        if (row->totals[side])
            page_cells(page, "%7" PRIu32 " ", row->totals[side]->count);
        else
            page_cells(page, "%7s ", "-");
    }
    page_cells(page, " ");
    page_name(page, ptop_string(row->profile, phase->name),
              is_only_skipped ? "skipped" : ptop_phase_origin_name(phase->source));
}

bool phase_changes_print(struct page *page, const struct phase_changes *changes, uint64_t limit,
                         struct ptop_error *err) {
    const uint32_t count = changes->pairs.len;
    struct row *rows;
    TRY(PTOP_NEW(rows, count, err));
    for (uint32_t i = 0; i < count; i++)
        rows[i] = row_at(changes, i);
    qsort(rows, count, sizeof *rows, compare_largest_change_first);

    page_end_line(page);
    page_cells(page, "%9s %9s %9s %7s %15s  %s", "Left p95", "Right p95", "Change", "%",
               "Runs L, R", "Phase");
    page_end_line(page);
    for (uint32_t i = 0; i < count && i < limit; i++)
        print_row(page, &rows[i]);
    if (count > limit)
        page_truncation(page, limit);
    free(rows);
    return true;
}

static void emit_row(struct emitter *json, const struct row *row) {
    emit_object(json, NULL);
    emit_object(json, "identity");
    phases_emit_identity(json, row->profile, row->phase);
    emit_end_object(json);
    for (enum side_index side = SIDE_LEFT; side < SIDE_COUNT; side++) {
        if (row->totals[side]) {
            emit_object(json, side_keys[side]);
            phases_emit_totals(json, *row->totals[side]);
            emit_end_object(json);
        }
    }
    const struct ptop_phase_totals *left = row->totals[SIDE_LEFT], *right = row->totals[SIDE_RIGHT];
    if (left && right) {
        emit_object(json, "delta");
        emit_integer(json, "count", (int64_t)right->count - left->count);
        emit_integer(json, "skipCount", (int64_t)right->skip_count - left->skip_count);
        if (has_p95(row, SIDE_LEFT) && has_p95(row, SIDE_RIGHT))
            emit_integer(json, "p95DurationMicros", p95_change(row));
        emit_end_object(json);
    }
    emit_end_object(json);
}

void phase_changes_emit(struct emitter *json, const struct phase_changes *changes) {
    emit_list(json, "phases");
    for (uint32_t i = 0; i < changes->pairs.len; i++) {
        const struct row row = row_at(changes, i);
        emit_row(json, &row);
    }
    emit_end_list(json);
}

bool phase_changes_build(const struct input inputs[SIDE_COUNT], struct phase_changes *out,
                         struct ptop_error *err) {
    const struct ptop_profile *left = inputs[SIDE_LEFT].capture.profile;
    const struct ptop_profile *right = inputs[SIDE_RIGHT].capture.profile;
    *out = (struct phase_changes){.inputs = inputs};
    return ptop_phases_summarize(left, &out->summaries[SIDE_LEFT], err) &&
           ptop_phases_summarize(right, &out->summaries[SIDE_RIGHT], err) &&
           ptop_phases_align(left, right, &out->pairs, err);
}

void phase_changes_free(struct phase_changes *changes) {
    for (enum side_index side = SIDE_LEFT; side < SIDE_COUNT; side++)
        ptop_phase_summary_free(&changes->summaries[side]);
    free(changes->pairs.at);
}
