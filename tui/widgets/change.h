/* tui/widgets/change.h: the figures of a comparison. More is red and less is blue; a difference
 * within noise is dim, and has a ~ after it. */
#ifndef PTOP_TUI_WIDGETS_CHANGE_H
#define PTOP_TUI_WIDGETS_CHANGE_H

#include "core/compare/compare.h"
#include "tui/terminal/canvas.h"
#include "tui/text/quantity.h"

enum {
    CHANGE_VALUE_COLUMNS = 10,
    CHANGE_DELTA_COLUMNS = 12,
    CHANGE_RATIO_COLUMNS = 7,
};

/* One quantity of a row. */
struct change {
    const struct ptop_compare_basis *basis;
    struct ptop_change figures;
    bool is_present[PTOP_SIDES];
};

struct change change_of_total(const struct ptop_comparison *comparison, struct ptop_compared row);
struct change change_of_self(const struct ptop_comparison *comparison, struct ptop_compared row);
struct change change_of_whole(const struct ptop_comparison *comparison);

/* "1.20 s", "12.5%" or "absent". */
struct quantity change_value(const struct change *change, uint32_t side);
/* "+120 ms", "+2.5 pt" for shares, or "0". */
struct quantity change_delta(const struct change *change);
/* "+12%", "×15", "new" or "gone"; "" when there is nothing to say. */
struct quantity change_ratio(const struct change *change);
/* " ~" for a difference within noise, and else "". */
const char *change_mark(const struct change *change);
enum role change_role(const struct change *change);

/* These fill the next columns, as many as given; 0 leaves the field out. */
void change_draw_value(struct pen *pen, const struct change *change, uint32_t side, int columns);
void change_draw_titles(struct pen *pen, const char *title, int ratio_columns);
void change_draw_delta(struct pen *pen, const struct change *change, int ratio_columns);
/* Less goes leftwards from the middle and more rightwards. `largest` reaches an end. */
void change_draw_bar(struct pen *pen, const struct change *change, double largest, int columns);
/* As running text: "1.20 s to 1.32 s +120 ms". */
void change_draw_phrase(struct pen *pen, const struct change *change);

#endif
