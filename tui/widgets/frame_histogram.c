#include "tui/widgets/frame_histogram.h"

#include "tui/text/quantity.h"

enum { LABEL_COLUMNS = 9 };

void frame_histogram_layout(struct frame_histogram *histogram, const struct side *side,
                            struct canvas area) {
    const bool is_stale = histogram->frames_revision != side->frames_revision ||
                          histogram->area.height != area.height;
    histogram->area = area;
    histogram->frames_revision = side->frames_revision;
    if (!is_stale)
        return;
    histogram->bins = ptop_frame_list_histogram(
        &side->frames, (uint32_t)PTOP_MAX(0, area.height - 1), histogram->worst);
}

static int row_of(const struct frame_histogram *histogram, uint32_t bin) {
    return histogram->area.height - 2 - (int)bin;
}

void frame_histogram_draw(const struct frame_histogram *histogram, int64_t budget,
                          const struct ptop_frame_entry *cursor) {
    const struct ptop_histogram *bins = &histogram->bins;
    const uint32_t peak = ptop_histogram_peak(bins);
    const int count_columns = (int)strlen(quantity_count(peak).text) + 1;
    for (uint32_t bin = 0; bin < bins->len; bin++) {
        const int64_t start = ptop_histogram_bin_start(bins, bin);
        const uint32_t count = bins->counts[bin];
        const bool is_current =
            !cursor->is_affected && ptop_histogram_bin_of(bins, cursor->duration) == bin;
        const enum ptop_color color = start >= budget                ? PTOP_COLOR_RED
                                      : budget - start < bins->width ? PTOP_COLOR_YELLOW
                                                                     : PTOP_COLOR_GREEN;
        struct pen pen = canvas_pen(histogram->area, row_of(histogram, bin));
        pen_right(&pen, is_current ? ROLE_ACCENT : ROLE_QUIET, LABEL_COLUMNS,
                  quantity_time((double)start).text);
        pen_put(&pen, is_current ? ROLE_ACCENT : ROLE_QUIET, is_current ? "▸" : "│");
        pen_right(&pen, ROLE_PLAIN, count_columns, count ? quantity_count(count).text : "");
        pen_take(&pen, 1);
        pen_bar(&pen, role_in_color(ROLE_INK, color), pen_room(&pen), 0, (double)count / peak);
    }
    if (bins->len) {
        struct pen pen = canvas_pen(histogram->area, histogram->area.height - 1);
        pen_right(&pen, ROLE_QUIET, LABEL_COLUMNS, "from");
        pen_put(&pen, ROLE_QUIET, "  frames");
    }
}

uint32_t frame_histogram_entry_at(const struct frame_histogram *histogram, int x, int y) {
    for (uint32_t bin = 0; canvas_holds(histogram->area, x, y) && bin < histogram->bins.len; bin++)
        if (y == histogram->area.y + row_of(histogram, bin) && histogram->bins.counts[bin])
            return histogram->worst[bin];
    return PTOP_NO_ROW;
}
