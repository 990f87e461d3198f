/* tui/widgets/tracks.h: the rows of a timeline under a time axis, and the words for a cell. */
#ifndef PTOP_TUI_WIDGETS_TRACKS_H
#define PTOP_TUI_WIDGETS_TRACKS_H

#include "core/timeline/columns.h"
#include "tui/terminal/canvas.h"

/* What all the rows on screen share. */
struct track_chart {
    const struct ptop_profile *profile;
    struct ptop_window window;
    struct ptop_range selection; /* what lies outside it is dimmed */
    uint32_t cursor_column;
    int64_t frame_budget;
    const struct ptop_cell *frames; /* NULL without frames */
};

/* Each pen starts at the first column. */
void track_draw_axis(const struct track_chart *chart, struct pen pen);
void track_draw(const struct track_chart *chart, const struct ptop_track *track,
                const struct ptop_cell *cells, bool has_cursor, struct pen pen);

/* Two rows on the cell under the cursor. `fields` are those of its marker. */
void track_draw_status(const struct track_chart *chart, const struct ptop_track *track,
                       const struct ptop_cell *cell, const struct ptop_fields *fields,
                       struct canvas area);

#endif
