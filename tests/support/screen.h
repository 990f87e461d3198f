/* tests/support/screen.h: the viewer on a curses screen of its own. Keys go in as a terminal's
 * bytes, and cells are read back. One screen a test; fixture_teardown closes it. */
#ifndef PTOP_TESTS_SUPPORT_SCREEN_H
#define PTOP_TESTS_SUPPORT_SCREEN_H

#include "tests/support/process.h"
#include "tui/viewer/viewer.h"

/* What is left out is 80x24, xterm-256color, UTF-8, and a query for everything. */
struct screen_options {
    int width, height;
    const char *term, *locale;
    bool no_color;
    const char *query;             /* as query_from_text takes it */
    struct ptop_profile *baseline; /* to compare with, as "before.json" */
    struct ptop_follower *follower;
};

struct viewer *screen_open(struct ptop_profile *profile, struct screen_options options);
void screen_resize(int width, int height);

/* Keys by name, separated by spaces: "Down Down f Ctrl-R". Draws after each. */
void screen_press(const char *keys);
void screen_send(const char *bytes);
/* Sends the text and then Enter. */
void screen_enter(const char *text);
void screen_click(int x, int y);
/* On the first cell of the text's first appearance. */
void screen_click_on(const char *text);
void screen_wheel(bool down);

/* Rows lose their trailing blanks. */
char *screen_text(void);
char *screen_row(int y);
/* The cells in reverse video, with each run of blanks as one. */
char *screen_cursor(void);
/* The first row that holds the text, with each run of blanks as one. */
char *screen_row_with(const char *text);
attr_t screen_look_of(const char *text);
/* What the terminal was sent since the last call. */
char *screen_output(void);
/* The query, as query_from_text takes it. */
char *screen_query(void);

#endif
