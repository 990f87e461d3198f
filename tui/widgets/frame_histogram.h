/* tui/widgets/frame_histogram.h: how many frames took how long, one bin a row, longest on top as in
 * the chart beside it. A zeroed one is ready for layout. */
#ifndef PTOP_TUI_WIDGETS_FRAME_HISTOGRAM_H
#define PTOP_TUI_WIDGETS_FRAME_HISTOGRAM_H

#include "core/frames/histogram.h"
#include "tui/state/side.h"
#include "tui/terminal/canvas.h"

struct frame_histogram {
    struct canvas area;
    struct ptop_histogram bins;
    uint32_t worst[PTOP_MOST_BINS]; /* the longest entry of each bin that has any */
    uint64_t frames_revision;
};

/* The area's last row is the caption. Goes through the frames only when they, or the height, have
 * changed. */
void frame_histogram_layout(struct frame_histogram *histogram, const struct side *side,
                            struct canvas area);
void frame_histogram_draw(const struct frame_histogram *histogram, int64_t budget,
                          const struct ptop_frame_entry *cursor);
/* The longest entry of the bin at a screen position, or PTOP_NO_ROW. */
uint32_t frame_histogram_entry_at(const struct frame_histogram *histogram, int x, int y);

#endif
