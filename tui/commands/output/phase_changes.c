#include "tui/commands/output/phase_changes.h"

#include <inttypes.h>

#include "tui/commands/output/phases.h"

static const char *const side_keys[PTOP_SIDES] = {"left", "right"};

static void print_durations(struct page *page, const struct ptop_phase_change *row) {
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        page_cells(page, "%9s ",
                   row->totals[side] ? phases_p95(*row->totals[side]).text : "absent");
    if (!ptop_phase_ran(row, PTOP_LEFT) || !ptop_phase_ran(row, PTOP_RIGHT)) {
        page_cells(page, "%9s %7s ", "-", "-");
        return;
    }
    const int64_t change = ptop_phase_p95_change(row), base = row->totals[PTOP_LEFT]->p95_us;
    page_cells(
        page, "%9s %7s ",
        quantity_signed(quantity_time((double)change * PTOP_NS_PER_US), (double)change).text,
        quantity_signed(quantity_percent((double)change, (double)base), base ? (double)change : 0)
            .text);
}

static void print_row(struct page *page, const struct ptop_phase_change *row) {
    print_durations(page, row);
    bool is_only_skipped = true;
    for (uint32_t side = 0; side < PTOP_SIDES; side++) {
        is_only_skipped = is_only_skipped && !ptop_phase_ran(row, side);
        if (row->totals[side])
            page_cells(page, "%7" PRIu32 " ", row->totals[side]->count);
        else
            page_cells(page, "%7s ", "-");
    }
    page_cells(page, " ");
    page_name(page, ptop_string(row->profile, row->phase->name),
              is_only_skipped ? "skipped" : ptop_phase_origin_name(row->phase->source));
}

void phase_changes_print(struct page *page, const struct ptop_phase_comparison *comparison,
                         uint64_t limit) {
    page_end_line(page);
    page_cells(page, "%9s %9s %9s %7s %15s  %s", "Left p95", "Right p95", "Change", "%",
               "Runs L, R", "Phase");
    page_end_line(page);
    for (uint32_t i = 0; i < comparison->len && i < limit; i++)
        print_row(page, &comparison->by_size[i]);
    if (comparison->len > limit)
        page_truncation(page, limit);
}

static void emit_row(struct emitter *json, const struct ptop_phase_change *row) {
    emit_object(json, NULL);
    emit_object(json, "identity");
    phases_emit_identity(json, row->profile, row->phase);
    emit_end_object(json);
    for (uint32_t side = 0; side < PTOP_SIDES; side++) {
        if (row->totals[side]) {
            emit_object(json, side_keys[side]);
            phases_emit_totals(json, *row->totals[side]);
            emit_end_object(json);
        }
    }
    const struct ptop_phase_totals *left = row->totals[PTOP_LEFT], *right = row->totals[PTOP_RIGHT];
    if (left && right) {
        emit_object(json, "delta");
        emit_integer(json, "count", (int64_t)right->count - left->count);
        emit_integer(json, "skipCount", (int64_t)right->skip_count - left->skip_count);
        if (ptop_phase_ran(row, PTOP_LEFT) && ptop_phase_ran(row, PTOP_RIGHT))
            emit_integer(json, "p95DurationMicros", ptop_phase_p95_change(row));
        emit_end_object(json);
    }
    emit_end_object(json);
}

void phase_changes_emit(struct emitter *json, const struct ptop_phase_comparison *comparison) {
    emit_list(json, "phases");
    for (uint32_t i = 0; i < comparison->len; i++)
        emit_row(json, &comparison->by_name[i]);
    emit_end_list(json);
}
