#include "tui/widgets/function_columns.h"

#include <math.h>

#include "tui/text/cells.h"
#include "tui/text/quantity.h"
#include "tui/widgets/call_status.h"

enum { WEIGHT_COLUMNS = 10, PERCENT_COLUMNS = 7, SPAN_COLUMNS = 8, LEAST_NAME = 20 };

static const char *const titles[PTOP_FUNCTION_ORDER_COUNT] = {"Self", "Total", "Function", "Count",
                                                              "Mean", "p95",   "Max"};

static bool is_weight(enum ptop_function_order column) {
    return column == PTOP_BY_SELF || column == PTOP_BY_TOTAL;
}

struct function_columns function_columns_choose(int width, bool has_spans,
                                                enum ptop_function_order order) {
    enum { NAME_BESIDE_BAR = 32, BAR_COLUMNS = 10, FOR_SHARES_OF_SPANS = 96 };
    const enum ptop_function_order by_need[] = {
        order, PTOP_BY_SELF, PTOP_BY_TOTAL, PTOP_BY_COUNT, PTOP_BY_MEAN, PTOP_BY_P95, PTOP_BY_MAX};
    const int share = !has_spans || width >= FOR_SHARES_OF_SPANS ? PERCENT_COLUMNS : 0;
    const int span = SPAN_COLUMNS + (share != 0);
    struct function_columns columns = {.order = order};
    for (size_t i = 0; i < PTOP_COUNT(by_need); i++) {
        const enum ptop_function_order column = by_need[i];
        const int wanted = is_weight(column) ? WEIGHT_COLUMNS + share : span;
        if (column == PTOP_BY_NAME || columns.width[column] || (!has_spans && !is_weight(column)) ||
            width - wanted < (i ? LEAST_NAME : LEAST_NAME / 2))
            continue;
        columns.width[column] = wanted;
        width -= wanted;
    }
    columns.bar = width >= NAME_BESIDE_BAR + BAR_COLUMNS ? BAR_COLUMNS : 0;
    return columns;
}

enum ptop_function_order function_columns_at(const struct function_columns *columns, int x) {
    for (enum ptop_function_order column = 0; column < PTOP_FUNCTION_ORDER_COUNT; column++) {
        x -= columns->width[column];
        if (x < 0)
            return column;
    }
    return PTOP_BY_NAME;
}

static void draw_figure(struct pen *pen, enum role role, int width, const char *figure,
                        const char *share) {
    const int share_columns = width > WEIGHT_COLUMNS ? PERCENT_COLUMNS : 0;
    pen_right(pen, role, width - share_columns, figure);
    pen_right(pen, role, share_columns, share);
}

void function_columns_draw_header(const struct function_columns *columns, struct pen pen) {
    for (enum ptop_function_order column = 0; column < PTOP_FUNCTION_ORDER_COUNT; column++) {
        const bool sorts = column == columns->order;
        char title[16];
        snprintf(title, sizeof title, "%s%s", sorts ? "▾" : "", titles[column]);
        draw_figure(&pen, sorts ? ROLE_ACCENT : ROLE_QUIET, columns->width[column], title, "%");
    }
    const bool by_name = columns->order == PTOP_BY_NAME;
    pen_take(&pen, columns->bar ? columns->bar + 2 : 1);
    pen_format(&pen, by_name ? ROLE_ACCENT : ROLE_QUIET, "%s%s", by_name ? "▴" : " ",
               titles[PTOP_BY_NAME]);
}

void function_columns_draw_name(const struct side *side, ptop_function_id function,
                                enum ptop_inlining inlining, const char *library, struct pen *pen) {
    call_status_draw_name(pen, side_matches(side, function) ? ROLE_MATCH : ROLE_PLAIN,
                          ptop_function_name(side->profile, function), inlining);
    if (*library && cells_width(ptop_text_of(library)) + 2 <= pen_room(pen))
        pen_format(pen, ROLE_QUIET, "  %s", library);
    pen_finish(pen, ROLE_PLAIN);
}

void function_columns_draw_row(const struct function_columns *columns, const struct side *side,
                               const struct ptop_function_row *row, struct pen pen) {
    const struct ptop_result *result = side->result;
    const struct ptop_function_weight *weight = &row->weight;
    for (enum ptop_function_order column = 0; column < PTOP_FUNCTION_ORDER_COUNT; column++) {
        const double figure = ptop_function_row_figure(row, column);
        const enum ptop_unit unit = is_weight(column)         ? result->scope.measure.unit
                                    : column == PTOP_BY_COUNT ? PTOP_UNIT_COUNT
                                                              : PTOP_UNIT_NANOSECONDS;
        const struct quantity text = quantity_of(figure, unit);
        draw_figure(&pen, figure != 0 ? ROLE_PLAIN : ROLE_QUIET, columns->width[column],
                    is_weight(column) || row->spans.count ? text.text : "-",
                    quantity_percent(figure, result->weight).text);
    }
    pen_put(&pen, ROLE_PLAIN, " ");
    if (columns->bar) {
        const double part = columns->order == PTOP_BY_TOTAL ? weight->total : weight->self;
        const enum ptop_color color =
            theme_color_of(side->profile, weight->function, weight->category);
        pen_take(&pen, 1);
        pen_bar(&pen, role_in_color(ROLE_INK, color), columns->bar, 0,
                result->weight != 0 ? fabs(part / result->weight) : 0);
    }
    pen_put(&pen, ROLE_PLAIN, " ");
    const struct ptop_node call = {.function = weight->function, .category = weight->category};
    function_columns_draw_name(side, weight->function, weight->inlining,
                               call_status_library(side->profile, call), &pen);
}
