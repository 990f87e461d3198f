/* tui/terminal/theme.h: how each role looks on this terminal. Views name roles, never colours.
 * The terminal's own background is kept, so every colour must read on both dark and light. */
#ifndef PTOP_TUI_TERMINAL_THEME_H
#define PTOP_TUI_TERMINAL_THEME_H

#include <curses.h>

#include "core/model/profile.h"

enum role {
    ROLE_PLAIN,
    ROLE_QUIET,
    ROLE_STRONG,
    ROLE_ACCENT,
    ROLE_CURSOR,
    ROLE_MATCH,
    ROLE_GOOD,
    ROLE_WARNING,
    ROLE_BAD,
    ROLE_ALARM,
    /* Each of these begins a run of one role for each enum ptop_color. */
    ROLE_INK,
    ROLE_FILL = ROLE_INK + PTOP_COLOR_COUNT,
    ROLE_OTHER_FILL = ROLE_FILL + PTOP_COLOR_COUNT,
    ROLE_COUNT = ROLE_OTHER_FILL + PTOP_COLOR_COUNT,
};

struct theme {
    attr_t look[ROLE_COUNT];
    int colors; /* how many can be named by their number: 0, 8, 16 or 256 */
};

enum { TERMINAL_DEFAULT = -1 };

struct style {
    attr_t attributes;
    short foreground, background;
};

/* Sets up the colour pairs of the current curses screen. Obeys NO_COLOR. */
void theme_start(struct theme *theme);
/* For a role after ROLE_PLAIN and before ROLE_FILL; an ink gives its colour to its fills. A style
 * with a colour that is not to be had changes nothing, since its attributes alone may not show. */
void theme_restyle(struct theme *theme, enum role role, struct style style);

static inline enum role role_in_color(enum role run, enum ptop_color color) {
    return (enum role)((unsigned)run + (unsigned)color);
}

/* The category's colour or, where categories tell nothing apart, one for the library.
 * Library code is blue, unless its category says more than where code comes from. */
enum ptop_color theme_color_of(const struct ptop_profile *profile, ptop_function_id function,
                               ptop_category_id category);

#endif
