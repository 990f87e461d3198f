#include "tui/viewer/waiting.h"

#include <signal.h>

#include "core/base/progress.h"
#include "tui/text/cells.h"

/* No silence is to last 50 ms, and checkpoints lie some way apart. */
enum { TURN_MS = 25 };

/* The terminal keeps signals blocked between its waits. */
static bool take_interrupt(void) {
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    return sigtimedwait(&interrupt, NULL, &(struct timespec){0}) == SIGINT;
}

/* An Esc that was typed before the user could see the offer is meant for afterwards. */
static bool is_asked_to_stop(struct waiting *waiting) {
    struct user_input input;
    while (waiting->typed_count < MOST_TYPED_AHEAD && input_read(&input)) {
        if (waiting->is_shown && input.kind == INPUT_KEY &&
            keymap_find(waiting->keymap, IN_PROMPT, input.key) == ACT_CANCEL)
            return true;
        waiting->typed_ahead[waiting->typed_count++] = input;
    }
    return take_interrupt();
}

static void draw(const struct waiting *waiting, const char *task, double share, int64_t now) {
    enum { BAR_COLUMNS = 12, COLUMNS_FOR_BAR = 60 };
    struct pen pen = canvas_pen(waiting->row, 0), blank = pen;
    pen_finish(&blank, ROLE_PLAIN);
    const char *keys = waiting->keymap->keys[ACT_CANCEL], *label = actions[ACT_CANCEL].label;
    const struct ptop_text key = {keys, strcspn(keys, " ")};
    if (waiting->is_going_back) {
        pen_put_last(&pen, ROLE_PLAIN, " going back ");
    } else if (key.len) {
        struct pen offer = pen_take_end(&pen, cells_width(key) + (int)strlen(label) + 3);
        pen_take(&offer, 1);
        pen_text(&offer, ROLE_ACCENT, key);
        pen_format(&offer, ROLE_PLAIN, " %s", label);
    }
    pen_format(&pen, ROLE_STRONG, " %.2f s ", (double)(now - waiting->started) / 1000);
    if (waiting->row.width >= COLUMNS_FOR_BAR)
        pen_bar(&pen, ROLE_ACCENT, BAR_COLUMNS, 0, share);
    pen_format(&pen, ROLE_PLAIN, " %s", task);
    refresh();
}

static bool goes_on(void *context, const char *task, size_t done, size_t total) {
    struct waiting *waiting = context;
    if (waiting->is_cancelled)
        return false;
    const int64_t now = waiting->clock_ms();
    if (now < waiting->next_turn)
        return true;
    if (!waiting->is_going_back && is_asked_to_stop(waiting)) {
        waiting->is_cancelled = true;
        waiting->typed_count = waiting->taken_count = 0;
        return false;
    }
    draw(waiting, task, total ? (double)done / (double)total : 0, now);
    waiting->is_shown = true;
    /* From after the drawing, which a slow link can hold up. */
    waiting->next_turn = waiting->clock_ms() + TURN_MS;
    return true;
}

void waiting_begin(struct waiting *waiting, const struct keymap *keymap, struct canvas row) {
    if (!waiting->clock_ms)
        return;
    waiting->keymap = keymap;
    waiting->row = row;
    waiting->started = waiting->clock_ms();
    waiting->next_turn = waiting->started + TURN_MS;
    waiting->is_shown = waiting->is_cancelled = waiting->is_going_back = false;
    ptop_progress_set_callback((struct ptop_progress_callback){goes_on, waiting});
}

void waiting_go_back(struct waiting *waiting) {
    waiting->is_cancelled = false;
    waiting->is_going_back = true;
}

void waiting_end(void) {
    ptop_progress_set_callback((struct ptop_progress_callback){0});
}

bool waiting_read_input(struct waiting *waiting, struct user_input *out) {
    if (waiting->typed_count == 0)
        return input_read(out);
    *out = waiting->typed_ahead[waiting->taken_count++];
    if (waiting->taken_count == waiting->typed_count)
        waiting->typed_count = waiting->taken_count = 0;
    return true;
}
