/* tui/viewer/waiting.h: what the user sees while a key takes long, and how they stop it. The work
 * stays on the viewer's thread, and core/base/progress.h lends this its turns. */
#ifndef PTOP_TUI_VIEWER_WAITING_H
#define PTOP_TUI_VIEWER_WAITING_H

#include "tui/terminal/canvas.h"
#include "tui/terminal/input.h"
#include "tui/viewer/actions.h"

enum { MOST_TYPED_AHEAD = 256 };

struct waiting {
    int64_t (*clock_ms)(void); /* while this is NULL, nothing is shown and nothing stops */
    const struct keymap *keymap;
    struct canvas row;
    int64_t started, next_turn;
    bool is_shown, is_cancelled, is_going_back;
    struct user_input typed_ahead[MOST_TYPED_AHEAD];
    size_t typed_count, taken_count;
};

/* Watches this thread's work until waiting_end, and draws over `row` if it lasts. */
void waiting_begin(struct waiting *waiting, const struct keymap *keymap, struct canvas row);
/* The work that follows a cancel is shown too, but cannot be stopped. */
void waiting_go_back(struct waiting *waiting);
void waiting_end(void);

/* As input_read, but what was typed during the work comes first. */
bool waiting_read_input(struct waiting *waiting, struct user_input *out);

#endif
