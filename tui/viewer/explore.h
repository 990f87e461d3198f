/* tui/viewer/explore.h: the full-screen viewer. */
#ifndef PTOP_TUI_VIEWER_EXPLORE_H
#define PTOP_TUI_VIEWER_EXPLORE_H

#include "core/compare/compare.h"
#include "importers/load.h"
#include "tui/text/source_file.h"

/* A sixtieth of a second, rounded up to the microsecond, in which a frame that is on time may be
 * written. */
enum { DEFAULT_FRAME_BUDGET = (PTOP_NS_PER_MS / 60 + 1) * PTOP_NS_PER_US };

/* What opens the same captures again. */
struct invocation {
    struct ptop_text words; /* quoted for a shell; borrowed */
    bool lacks_secrets;     /* part of a URL was left out */
};

struct explore_options {
    const struct ptop_query *query; /* to start with: the link's, overlaid with the user's */
    int64_t frame_budget;           /* nanoseconds */
    struct source_directories source_directories;
    bool has_symbol_directories;
    struct invocation invocation;
    bool returns_on_back; /* Esc ends the viewer when there is nothing else to leave */
    /* For a comparison, in which the capture to explore is the right side. */
    const struct ptop_capture *baseline; /* the left side, or NULL; borrowed */
    enum ptop_compare_mode compare_mode;
};

/* Takes over the terminal until the user quits, and leaves it as it was. Keys come from /dev/tty.
 * Borrows the capture. */
bool explore(const struct ptop_capture *capture, const struct explore_options *options,
             struct ptop_error *err);

#endif
