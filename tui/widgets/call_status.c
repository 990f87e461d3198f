#include "tui/widgets/call_status.h"

#include "core/base/path.h"
#include "core/query/functions/own_code.h"
#include "tui/text/cells.h"
#include "tui/text/inlining.h"
#include "tui/text/quantity.h"
#include "tui/widgets/change.h"

enum { ROWS_FOR_STATUS = 7, COLUMNS_FOR_NOISE = 100 };

bool call_status_layout(struct call_status *status, struct side *side, struct canvas *area,
                        struct ptop_error *err) {
    *status = (struct call_status){.name.theme = area->theme, .facts.theme = area->theme};
    if (side->cursor.i == 0 || area->height < ROWS_FOR_STATUS)
        return true;
    const ptop_function_id function = side_node(side, side->cursor).function;
    const struct ptop_text name = ptop_text_of(ptop_function_name(side->profile, function));
    const int name_rows = cells_count_lines(name, area->width - 2, area->height / 2);
    status->facts = canvas_take_bottom(area, 1);
    status->name = canvas_take_bottom(area, PTOP_MAX(1, name_rows));
    canvas_take_left(&status->name, 1);
    canvas_take_right(&status->name, 1);
    return side->comparison || side->result->scope.measure.kind != PTOP_SPANS ||
           side_spans(side, function, &status->spans, err);
}

static void draw_weights(struct pen *pen, const struct ptop_result *result, struct ptop_node node) {
    const enum ptop_unit unit = result->scope.measure.unit;
    pen_format(pen, ROLE_PLAIN, " · %s (%s%%) · self %s", quantity_of(node.total, unit).text,
               quantity_percent(node.total, result->weight).text,
               quantity_of(node.self, unit).text);
}

static void draw_spans(struct pen *pen, const struct ptop_distribution *spans) {
    enum { ROOM_FOR_ONE = 14 };
    const struct {
        const char *label;
        int64_t duration;
    } figures[] = {{"mean", spans->mean}, {"p95", spans->p95}, {"max", spans->max}};
    pen_format(pen, ROLE_QUIET, " · %s call%s", quantity_count((double)spans->count).text,
               plural(spans->count));
    for (size_t i = 0; i < PTOP_COUNT(figures) && spans->count > 1; i++)
        if (pen_room(pen) > ROOM_FOR_ONE)
            pen_format(pen, ROLE_QUIET, " · %s %s", figures[i].label,
                       quantity_time((double)figures[i].duration).text);
}

/* The library, or "" where the category or the name says it already. */
static const char *library_of(const struct ptop_profile *profile, struct ptop_node node) {
    const char *library = ptop_function_library(profile, node.function);
    const bool repeats = strcmp(library, ptop_category_name(profile, node.category)) == 0 ||
                         strcmp(library, ptop_function_name(profile, node.function)) == 0;
    return repeats ? "" : library;
}

const char *call_status_library(const struct ptop_profile *profile, struct ptop_node node) {
    return ptop_short_name(library_of(profile, node));
}

void call_status_draw_name(struct pen *pen, enum role role, const char *name,
                           enum ptop_inlining inlining) {
    enum { LEAST_NAME = 12 };
    const char *mark = inlining_mark(inlining);
    const int columns = (int)strlen(mark), room = pen_room(pen) - columns;
    const bool has_room = room >= LEAST_NAME || room >= cells_width(ptop_text_of(name));
    pen->end -= has_room ? columns : 0;
    pen_name(pen, role, name);
    pen->end += has_room ? columns : 0;
    if (has_room)
        pen_put(pen, role == ROLE_PLAIN ? ROLE_QUIET : role, mark);
}

void call_status_draw_traits(struct pen *pen, const struct ptop_profile *profile,
                             struct ptop_node node) {
    const char *category = ptop_category_name(profile, node.category);
    if (ptop_is_library_code(profile, node.function) &&
        strcmp(category, PTOP_SYSTEM_CATEGORY) != 0 && strcmp(category, PTOP_KERNEL_CATEGORY) != 0)
        pen_put(pen, ROLE_QUIET, " · library code");
    if (*inlining_phrase(node.inlining))
        pen_format(pen, ROLE_QUIET, " · %s", inlining_phrase(node.inlining));
}

static void draw_origin(struct pen *pen, const struct ptop_profile *profile,
                        struct ptop_node node) {
    const struct ptop_function *function = &profile->functions.at[node.function.i];
    const char *library = library_of(profile, node);
    const char *file = ptop_string(profile, function->file);
    if (*library && !strstr(file, library))
        pen_format(pen, ROLE_QUIET, " · %s", library);
    if (!*file)
        return;
    char line[16] = "";
    if (function->line)
        snprintf(line, sizeof line, ":%u", function->line);
    const char *base = strrchr(file, '/');
    const bool is_long = cells_width(ptop_text_of(file)) + (int)strlen(line) + 3 > pen_room(pen);
    pen_format(pen, ROLE_QUIET, " · %s%s%s", is_long && base ? "…" : "",
               is_long && base ? base : file, line);
}

/* The rule sets the status off from the rows above it. */
static void draw_name(struct canvas area, struct ptop_text name) {
    struct pen rule = canvas_pen(area, 0);
    pen_take(&rule, cells_width(name) + 1);
    pen_repeat(&rule, ROLE_QUIET, "─", pen_room(&rule));
    canvas_wrap(area, ROLE_STRONG, name);
}

static void draw_noise(struct pen *pen, const struct change *change) {
    struct change noise = *change;
    noise.figures = (struct ptop_change){.delta = change->figures.noise};
    char text[64];
    snprintf(text, sizeof text, " (noise %s)", change_delta(&noise).text + 1);
    if (change->figures.noise > 0 && (int)strlen(text) <= pen_room(pen))
        pen_put(pen, ROLE_QUIET, text);
}

void call_status_draw_compared(const struct call_status *status, const struct side *both,
                               struct ptop_compared row) {
    const struct change total = change_of_total(both->comparison, row);
    const struct change self = change_of_self(both->comparison, row);
    const bool is_all_self = row.self.value[PTOP_LEFT] == row.total.value[PTOP_LEFT] &&
                             row.self.value[PTOP_RIGHT] == row.total.value[PTOP_RIGHT];
    draw_name(status->name, ptop_text_of(ptop_function_name(both->profile, row.function)));
    struct pen pen = canvas_pen(status->facts, 0);
    pen_put(&pen, ROLE_QUIET, is_all_self ? " total and self " : " total ");
    change_draw_phrase(&pen, &total);
    if (is_all_self || status->facts.width >= COLUMNS_FOR_NOISE)
        draw_noise(&pen, &total);
    if (is_all_self)
        return;
    pen_put(&pen, ROLE_QUIET, " · self ");
    change_draw_phrase(&pen, &self);
    draw_noise(&pen, &self);
}

void call_status_draw(const struct call_status *status, const struct side *side,
                      bool with_weights) {
    if (status->facts.height == 0)
        return;
    if (side->comparison) {
        call_status_draw_compared(status, side,
                                  ptop_comparison_node(side->comparison, side->cursor));
        return;
    }
    const struct ptop_profile *profile = side->profile;
    const struct ptop_node node = side_node(side, side->cursor);
    draw_name(status->name, ptop_text_of(ptop_function_name(profile, node.function)));
    struct pen pen = canvas_pen(status->facts, 0);
    pen_format(&pen, role_in_color(ROLE_INK, theme_color_of(profile, node.function, node.category)),
               " %s", ptop_category_name(profile, node.category));
    call_status_draw_traits(&pen, profile, node);
    if (with_weights)
        draw_weights(&pen, side->result, node);
    if (status->spans.count)
        draw_spans(&pen, &status->spans);
    draw_origin(&pen, profile, node);
}

void call_status_draw_empty(const struct side *side, struct canvas area) {
    const bool was_filtered = side->result->scope_weight != 0;
    const int row = area.height / 3;
    const struct ptop_follower *follower = side->capture ? side->capture->follower : NULL;
    if (!was_filtered && follower && !ptop_follower_has_ended(follower)) {
        canvas_center(area, row, ROLE_STRONG, "No samples here yet");
        return;
    }
    canvas_center(area, row, ROLE_STRONG, was_filtered ? "Nothing is left" : "No samples here");
    canvas_center(area, row + 1, ROLE_QUIET,
                  was_filtered ? "Undo, or remove a step from the transform stack."
                               : "Try another thread, range or frame.");
}
