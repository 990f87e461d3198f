/* tui/widgets/flame_paint.h: the look of a flame graph's boxes. Those of one capture take their
 * category's colour. Those of a comparison are red and begin with + where they grew, blue and begin
 * with - where they shrank, and are grey within noise. */
#ifndef PTOP_TUI_WIDGETS_FLAME_PAINT_H
#define PTOP_TUI_WIDGETS_FLAME_PAINT_H

#include "tui/state/side.h"
#include "tui/terminal/canvas.h"
#include "tui/widgets/flame_boxes.h"

enum { FLAME_NARROWEST_NAMED = 4 };

/* During a find, only the matches have colour. */
void flame_paint(const struct flame_boxes *boxes, struct flame_window window,
                 const struct side *side, bool is_finding, struct canvas area);
/* What the colours of a comparison mean. */
void flame_paint_legend(struct pen *pen);

#endif
