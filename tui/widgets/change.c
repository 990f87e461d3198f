#include "tui/widgets/change.h"

#include <math.h>

enum { MARK_COLUMNS = 2 };

static struct change change_of(const struct ptop_comparison *comparison,
                               const struct ptop_compared *row, struct ptop_change figures) {
    return (struct change){ptop_comparison_basis(comparison),
                           figures,
                           {row->is_present[PTOP_LEFT], row->is_present[PTOP_RIGHT]}};
}

struct change change_of_total(const struct ptop_comparison *comparison, struct ptop_compared row) {
    return change_of(comparison, &row, row.total);
}

struct change change_of_self(const struct ptop_comparison *comparison, struct ptop_compared row) {
    return change_of(comparison, &row, row.self);
}

struct change change_of_whole(const struct ptop_comparison *comparison) {
    const struct ptop_compare_basis *basis = ptop_comparison_basis(comparison);
    return (struct change){basis, basis->whole, {true, true}};
}

static struct quantity joined(const char *before, const char *text, const char *after) {
    struct quantity out;
    snprintf(out.text, sizeof out.text, "%.3s%.24s%.3s", before, text, after);
    return out;
}

struct quantity change_value(const struct change *change, uint32_t side) {
    const double value = change->figures.value[side];
    if (!change->is_present[side])
        return (struct quantity){"absent"};
    if (change->basis->mode == PTOP_COMPARE_SHARE)
        return joined("", quantity_percent(value, 1).text, "%");
    return quantity_of(value, change->basis->unit[side]);
}

struct quantity change_delta(const struct change *change) {
    const double delta = change->figures.delta;
    if (delta == 0)
        return (struct quantity){"0"};
    const char *sign = delta > 0 ? "+" : "-";
    if (change->basis->mode == PTOP_COMPARE_SHARE)
        return joined(sign, quantity_percent(fabs(delta), 1).text, " pt");
    return joined(sign, quantity_of(fabs(delta), change->basis->unit[PTOP_LEFT]).text, "");
}

struct quantity change_ratio(const struct change *change) {
    enum { AS_A_FACTOR = 9, LARGEST_FACTOR = 9999 };
    const double base = fabs(change->figures.value[PTOP_LEFT]);
    struct quantity out = {""};
    if (change->is_present[PTOP_LEFT] != change->is_present[PTOP_RIGHT])
        return joined("", change->is_present[PTOP_LEFT] ? "gone" : "new", "");
    if (base == 0 || change->figures.delta == 0)
        return out;
    const double ratio = change->figures.delta / base;
    if (fabs(ratio) >= LARGEST_FACTOR)
        return out;
    if (fabs(ratio) >= AS_A_FACTOR)
        snprintf(out.text, sizeof out.text, "×%.0f", ratio + 1);
    else
        snprintf(out.text, sizeof out.text, "%+.*f%%", fabs(ratio) < 0.095, 100 * ratio);
    return out;
}

const char *change_mark(const struct change *change) {
    return change->figures.is_within_noise && change->figures.delta != 0 ? " ~" : "";
}

enum role change_role(const struct change *change) {
    if (change->figures.is_within_noise || change->figures.delta == 0)
        return ROLE_QUIET;
    return role_in_color(ROLE_INK, change->figures.delta > 0 ? PTOP_COLOR_RED : PTOP_COLOR_BLUE);
}

void change_draw_value(struct pen *pen, const struct change *change, uint32_t side, int columns) {
    pen_right(pen, change->figures.value[side] != 0 ? ROLE_PLAIN : ROLE_QUIET, columns,
              change_value(change, side).text);
}

void change_draw_titles(struct pen *pen, const char *title, int ratio_columns) {
    pen_right(pen, ROLE_QUIET, CHANGE_DELTA_COLUMNS - MARK_COLUMNS, title);
    pen_right(pen, ROLE_QUIET, MARK_COLUMNS + ratio_columns, ratio_columns ? "%" : "");
}

void change_draw_delta(struct pen *pen, const struct change *change, int ratio_columns) {
    pen_right(pen, change_role(change), CHANGE_DELTA_COLUMNS - MARK_COLUMNS,
              change_delta(change).text);
    pen_right(pen, change_role(change), MARK_COLUMNS, change_mark(change));
    pen_right(pen, change_role(change), ratio_columns, change_ratio(change).text);
}

void change_draw_bar(struct pen *pen, const struct change *change, double largest, int columns) {
    if (columns == 0)
        return;
    const int half = (columns - 3) / 2;
    const enum role role = change_role(change);
    const double length =
        role == ROLE_QUIET || !(largest > 0) ? 0 : fmin(1, fabs(change->figures.delta) / largest);
    struct pen field = pen_take(pen, columns);
    field.is_cursor = false;
    pen_take(&field, 1);
    /* Blocks come in eighths from the left only, so a bar that goes leftwards has whole cells. */
    const int cells = change->figures.delta < 0 ? (int)lround(length * half) : 0;
    const bool is_sliver = change->figures.delta < 0 && length > 0 && cells == 0;
    pen_take(&field, half - cells - is_sliver);
    pen_repeat(&field, role, is_sliver ? "▕" : "█", cells + is_sliver);
    pen_put(&field, ROLE_QUIET, "│");
    pen_bar(&field, role, half, 0, change->figures.delta > 0 ? length : 0);
}

void change_draw_phrase(struct pen *pen, const struct change *change) {
    pen_format(pen, ROLE_PLAIN, "%s to %s", change_value(change, PTOP_LEFT).text,
               change_value(change, PTOP_RIGHT).text);
    if (change->figures.delta != 0)
        pen_format(pen, change_role(change), " %s%s", change_delta(change).text,
                   change_mark(change));
}
