#include "tui/commands/output/changes.h"

#include <math.h>

#include "tui/commands/output/function_rows.h"
#include "tui/text/inlining.h"
#include "tui/text/quantity.h"

static const char *const side_keys[PTOP_SIDES] = {"left", "right"};

static struct quantity amount(const struct ptop_compare_basis *basis, double value) {
    if (basis->mode != PTOP_COMPARE_SHARE)
        return quantity_of(value, basis->unit[PTOP_LEFT]);
    struct quantity out;
    snprintf(out.text, sizeof out.text, "%.30s%%", quantity_percent(value, 1).text);
    return out;
}

static struct quantity growth(struct ptop_change change) {
    const double base = fabs(change.value[PTOP_LEFT]);
    return quantity_signed(quantity_percent(change.delta, base), base != 0 ? change.delta : 0);
}

static const char *per(enum ptop_compare_mode mode) {
    return mode == PTOP_COMPARE_PER_FRAME ? " a frame" : "";
}

static void print_whole(struct page *page, const struct ptop_compare_basis *basis) {
    const struct ptop_change whole = basis->whole;
    char percent[48] = "";
    if (whole.value[PTOP_LEFT] != 0)
        snprintf(percent, sizeof percent, " (%s%%)", growth(whole).text);
    page_field(page, "Change", "%s to %s%s: %s%s, %s the noise of %s",
               amount(basis, whole.value[PTOP_LEFT]).text,
               amount(basis, whole.value[PTOP_RIGHT]).text, per(basis->mode),
               quantity_signed(amount(basis, whole.delta), whole.delta).text, percent,
               whole.is_within_noise ? "within" : "beyond", amount(basis, whole.noise).text);
}

void changes_print_totals(struct page *page, const struct changes *changes) {
    const struct ptop_compare_basis *basis = ptop_comparison_basis(changes->comparison);
    const uint32_t *frames = basis->frames;
    const bool has_runs = basis->runs[PTOP_LEFT] + basis->runs[PTOP_RIGHT] > PTOP_SIDES;
    if (has_runs)
        page_field(page, "Runs", "%u and %u; the figures below are for one run",
                   basis->runs[PTOP_LEFT], basis->runs[PTOP_RIGHT]);
    if (frames[PTOP_LEFT] && frames[PTOP_RIGHT])
        page_field(page, "Frames", "%s and %s%s", quantity_count(frames[PTOP_LEFT]).text,
                   quantity_count(frames[PTOP_RIGHT]).text,
                   (uint64_t)frames[PTOP_LEFT] * basis->runs[PTOP_RIGHT] !=
                               (uint64_t)frames[PTOP_RIGHT] * basis->runs[PTOP_LEFT] &&
                           basis->mode == PTOP_COMPARE_ABSOLUTE
                       ? "; --mode per-frame allows for that"
                       : "");
    if (!basis->is_comparable)
        page_field(page, "Change", "%s cannot be compared with %s: these are shares of each side",
                   ptop_unit_name(basis->unit[PTOP_LEFT]), ptop_unit_name(basis->unit[PTOP_RIGHT]));
    else if (basis->mode == PTOP_COMPARE_SHARE)
        page_field(page, "Change", "in shares of each side: where one grows, the others shrink");
    else
        print_whole(page, basis);
    const struct ptop_regression_check *gate = changes->gate;
    if (gate && gate->has_runs)
        page_field(page, "Gate",
                   "%s: %+.1f%%%s is %s the limit of %g%%, and %s the noise of %.1f%%",
                   gate->is_slower ? "SLOWER" : "passed", gate->change, per(gate->mode),
                   gate->change > gate->limit ? "above" : "within", gate->limit,
                   gate->change > gate->noise ? "above" : "within", gate->noise);
    else if (gate)
        page_field(page, "Gate", "%s: %+.1f%%%s, less %.1f%% for noise, is %s the limit of %g%%",
                   gate->is_slower ? "SLOWER" : "passed", gate->change, per(gate->mode),
                   gate->noise, gate->is_slower ? "above" : "within", gate->limit);
}

static void print_header(struct page *page, const char *weight, const char *names) {
    page_end_line(page);
    page_cells(page, "%5s left %10s %10s   %7s  %s", weight, "right", "Change", "%", names);
    page_end_line(page);
}

static void print_change(struct page *page, const struct ptop_compare_basis *basis,
                         const struct ptop_compared *row, struct ptop_change change) {
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        page_cells(page, "%10s ",
                   row->is_present[side] ? amount(basis, change.value[side]).text : "absent");
    page_cells(page, "%10s %c %7s  ",
               quantity_signed(amount(basis, change.delta), change.delta).text,
               change.is_within_noise ? '~' : ' ',
               row->is_present[PTOP_RIGHT] ? growth(change).text : "-");
}

static void print_functions(struct page *page, const struct changes *changes) {
    const struct ptop_profile *names = changes->outline->result->profile;
    print_header(page, "Self", "Function (~ is within noise)");
    uint64_t shown = 0;
    for (uint32_t i = 0; i < changes->functions->len; i++) {
        const struct ptop_compared *row = &changes->functions->at[i];
        if (row->self.value[PTOP_LEFT] == 0 && row->self.value[PTOP_RIGHT] == 0)
            continue; /* it only calls others, which the tree shows */
        if (shown++ == changes->function_limit) {
            page_truncation(page, changes->function_limit);
            return;
        }
        print_change(page, ptop_comparison_basis(changes->comparison), row, row->self);
        page_marked_function(page, ptop_function_name(names, row->function),
                             inlining_mark(row->inlining), "");
    }
}

static void print_tree(struct page *page, const struct changes *changes) {
    const struct ptop_outline *outline = changes->outline;
    print_header(page, "Total",
                 outline->result->inverted ? "Function, then its callers" : "Call tree");
    for (uint32_t i = 0; i < outline->rows.len; i++) {
        const ptop_node_id node = outline->rows.at[i];
        const struct ptop_compared row = ptop_comparison_node(changes->comparison, node);
        print_change(page, ptop_comparison_basis(changes->comparison), &row, row.total);
        outline_print_name(page, outline, node);
    }
    if (outline->is_truncated)
        page_truncation(page, outline->rows.len);
}

void changes_print_rows(struct page *page, const struct changes *changes) {
    if (changes->functions->len == 0) {
        page_end_line(page);
        page_words(page, "There are no stacks to show.");
        return;
    }
    print_functions(page, changes);
    print_tree(page, changes);
}

static void emit_change(struct emitter *json, const char *key, struct ptop_change change,
                        const bool is_present[PTOP_SIDES]) {
    emit_object(json, key);
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        if (is_present[side])
            emit_number(json, side_keys[side], change.value[side]);
    emit_number(json, "delta", change.delta);
    emit_number(json, "noise", change.noise);
    emit_bool(json, "withinNoise", change.is_within_noise);
    emit_end_object(json);
}

static void emit_row(struct emitter *json, const struct changes *changes,
                     const struct ptop_compared *row) {
    emit_string(json, "name", ptop_function_name(changes->outline->result->profile, row->function));
    function_emit_inlining(json, row->inlining);
    emit_change(json, "total", row->total, row->is_present);
    emit_change(json, "self", row->self, row->is_present);
}

static void emit_gate(struct emitter *json, const struct ptop_regression_check *gate) {
    emit_object(json, "gate");
    emit_bool(json, "slower", gate->is_slower);
    emit_string(json, "mode", ptop_compare_mode_name(gate->mode));
    emit_number(json, "limitPercent", gate->limit);
    emit_number(json, "changePercent", gate->change);
    emit_number(json, "noisePercent", gate->noise);
    emit_end_object(json);
}

void changes_emit(struct emitter *json, const struct changes *changes) {
    const struct ptop_compare_basis *basis = ptop_comparison_basis(changes->comparison);
    const struct ptop_outline *outline = changes->outline;
    emit_string(json, "mode", ptop_compare_mode_name(basis->mode));
    emit_bool(json, "comparable", basis->is_comparable);
    if (basis->mode != PTOP_COMPARE_SHARE)
        emit_string(json, "unit", ptop_unit_name(basis->unit[PTOP_LEFT]));
    emit_object(json, "frameCount");
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        emit_count(json, side_keys[side], basis->frames[side]);
    emit_end_object(json);
    emit_object(json, "runCount");
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        emit_count(json, side_keys[side], basis->runs[side]);
    emit_end_object(json);
    emit_change(json, "total", basis->whole, (const bool[PTOP_SIDES]){true, true});
    if (changes->gate)
        emit_gate(json, changes->gate);
    emit_bool(json, "truncated",
              outline->is_truncated || changes->functions->len > changes->function_limit);
    emit_list(json, "functions");
    for (uint32_t i = 0; i < changes->functions->len && i < changes->function_limit; i++) {
        emit_object(json, NULL);
        emit_row(json, changes, &changes->functions->at[i]);
        emit_end_object(json);
    }
    emit_end_list(json);
    emit_list(json, "nodes");
    for (uint32_t i = 0; i < outline->rows.len; i++) {
        const struct ptop_compared row =
            ptop_comparison_node(changes->comparison, outline->rows.at[i]);
        emit_object(json, NULL);
        outline_emit_place(json, outline, i);
        emit_row(json, changes, &row);
        emit_end_object(json);
    }
    emit_end_list(json);
}
