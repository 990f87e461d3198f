/* tui/viewer/chrome.h: all that surrounds a view: the title, the tabs, the strip of frames, the
 * breadcrumb, notices and the footer. A small window does without some of them. */
#ifndef PTOP_TUI_VIEWER_CHROME_H
#define PTOP_TUI_VIEWER_CHROME_H

#include "tui/views/view.h"
#include "tui/widgets/frame_chart.h"

enum { MOST_TABS = 9 }; /* one for each digit */

struct chrome {
    const struct view_ops *tabs[MOST_TABS];
    size_t tab_count;
    bool returns_on_back; /* as in explore_options */
    struct canvas title, tab_row, strip_row, breadcrumb, body, footer;
    struct canvas side_titles[PTOP_SIDES]; /* the parts of the title, for two captures */
    struct frame_chart strip;
};

bool chrome_layout(struct chrome *chrome, const struct workspace *workspace,
                   const struct view_ops *view, struct canvas screen, struct ptop_error *err);
void chrome_free(struct chrome *chrome);

/* All that is above the view. */
void chrome_draw(const struct chrome *chrome, const struct workspace *workspace,
                 const struct view_ops *view);
void chrome_draw_footer(const struct chrome *chrome, const struct workspace *workspace,
                        const struct view_ops *view);
/* Covers the last rows of the view. */
void chrome_draw_notice(const struct chrome *chrome, const struct notice *notice);

/* What a click asks for: ACT_NONE, and 0, when it asks for no such thing. */
enum action_id chrome_action_at(const struct chrome *chrome, const struct workspace *workspace,
                                const struct view_ops *view, const struct user_input *click);
uint64_t chrome_frame_at(const struct chrome *chrome, const struct workspace *workspace,
                         const struct user_input *click);

#endif
