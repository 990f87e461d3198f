#include "tui/widgets/flame_paint.h"

#include "tui/text/cells.h"
#include "tui/widgets/call_status.h"
#include "tui/widgets/change.h"

struct look {
    enum role role;
    const char *edge;
};

static struct look look_of_call(const struct side *side, struct ptop_node node) {
    return (struct look){role_in_color(node.depth % 2 ? ROLE_FILL : ROLE_OTHER_FILL,
                                       theme_color_of(side->profile, node.function, node.category)),
                         "▏"};
}

/* The stronger shade is for a box whose own weight changed, rather than only its callees'. */
static struct look look_of_change(struct ptop_compared row, uint32_t depth) {
    if (row.total.is_within_noise || row.total.delta == 0)
        return (struct look){
            role_in_color(depth % 2 ? ROLE_FILL : ROLE_OTHER_FILL, PTOP_COLOR_GREY), "▏"};
    const bool grew = row.total.delta > 0;
    const bool is_cause = !row.self.is_within_noise && row.self.delta / row.total.delta >= 0.25;
    return (struct look){role_in_color(is_cause ? ROLE_FILL : ROLE_OTHER_FILL,
                                       grew ? PTOP_COLOR_RED : PTOP_COLOR_BLUE),
                         grew ? "+" : "-"};
}

static void put_label(struct pen *pen, enum role role, const struct side *side, ptop_node_id id) {
    const char *name = ptop_function_name(side->profile, side_node(side, id).function);
    call_status_draw_name(pen, role, name, side_node(side, id).inlining);
    if (!side->comparison)
        return;
    const struct change total =
        change_of_total(side->comparison, ptop_comparison_node(side->comparison, id));
    const struct quantity delta = change_delta(&total);
    if (change_role(&total) != ROLE_QUIET && cells_width(ptop_text_of(delta.text)) < pen_room(pen))
        pen_format(pen, role, " %s", delta.text);
}

void flame_paint(const struct flame_boxes *boxes, struct flame_window window,
                 const struct side *side, bool is_finding, struct canvas area) {
    for (const struct flame_box *box = boxes->at; box && box < boxes->at + boxes->len; box++) {
        const struct ptop_node node = side_node(side, box->node);
        const struct look look =
            side->comparison
                ? look_of_change(ptop_comparison_node(side->comparison, box->node), node.depth)
                : look_of_call(side, node);
        const bool is_backdrop = is_finding ? !side_matches(side, node.function)
                                            : node.depth < side_node(side, window.zoom).depth;
        const enum role role = is_backdrop ? ROLE_QUIET : look.role;

        struct pen row = canvas_pen(area, (int)(box->depth - window.first_depth));
        pen_take(&row, box->x);
        struct pen pen = pen_take(&row, box->width);
        pen.is_cursor = box->node.i == side->cursor.i;
        /* In ASCII the cursor's triangle is a +, which would say that the box grew. */
        pen_put(&pen, role, !pen.is_cursor ? look.edge : side->comparison ? "›" : "▸");
        if (box->width >= FLAME_NARROWEST_NAMED)
            put_label(&pen, role, side, box->node);
        pen_finish(&pen, role);
    }
}

void flame_paint_legend(struct pen *pen) {
    pen_take(pen, 2);
    pen_put(pen, role_in_color(ROLE_FILL, PTOP_COLOR_RED), "+more ");
    pen_put(pen, role_in_color(ROLE_FILL, PTOP_COLOR_BLUE), "-less ");
    pen_put(pen, role_in_color(ROLE_FILL, PTOP_COLOR_GREY), "▏same ");
}
