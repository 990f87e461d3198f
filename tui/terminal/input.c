#include "tui/terminal/input.h"

#include <curses.h>
#include <stdlib.h>

#include "core/base/array.h"
#include "core/base/utf8.h"
#include "tui/text/safe.h"

enum { ESCAPE = 27, DELETE = 127, SEQUENCE_WAIT_MS = 40, LAST_FUNCTION_KEY = 12 };

static const struct {
    int code;
    const char *name;
} named_keys[] = {
    {KEY_UP, "Up"},
    {KEY_DOWN, "Down"},
    {KEY_LEFT, "Left"},
    {KEY_RIGHT, "Right"},
    {KEY_PPAGE, "PgUp"},
    {KEY_NPAGE, "PgDn"},
    {KEY_HOME, "Home"},
    {KEY_END, "End"},
    {KEY_ENTER, "Enter"},
    {'\r', "Enter"},
    {'\n', "Enter"},
    {KEY_DC, "Delete"},
    {'\t', "Tab"},
    {KEY_BTAB, "Shift-Tab"},
    {ESCAPE, "Esc"},
    {' ', "Space"},
    {'\b', "Backspace"},
    {DELETE, "Backspace"},
    {KEY_BACKSPACE, "Backspace"},
};

/* Terminals often send these whatever their terminfo entry says. */
static const struct {
    const char *tail;
    int code;
} common_sequences[] = {
    {"A", KEY_UP},  {"B", KEY_DOWN},  {"C", KEY_RIGHT}, {"D", KEY_LEFT},  {"H", KEY_HOME},
    {"F", KEY_END}, {"1~", KEY_HOME}, {"4~", KEY_END},  {"7~", KEY_HOME}, {"8~", KEY_END},
};

void input_start(void) {
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    if (!getenv("ESCDELAY"))
        set_escdelay(SEQUENCE_WAIT_MS);
    mouseinterval(0);
    mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
}

bool input_can_give(struct ptop_text key) {
    for (size_t i = 0; i < PTOP_COUNT(named_keys); i++)
        if (ptop_text_is(key, named_keys[i].name))
            return true;
    /* The other letters are signals, flow control, or the keys named above. */
    if (ptop_text_strip_prefix(&key, "Ctrl-"))
        return key.len == 1 && *key.at && strchr("ABDEFGKLNOPRTUVWXY", *key.at);
    uint64_t number;
    if (key.len > 1 && ptop_text_strip_prefix(&key, "F"))
        return *key.at != '0' && ptop_text_to_u64(key, &number) && number <= LAST_FUNCTION_KEY;
    return key.len && safe_is_printable(ptop_utf8_take(&key)) && key.len == 0;
}

/* Reads all of a sequence that curses does not know, or its bytes would act as keys. */
static int read_after_escape(void) {
    int code = getch();
    if (code != '[' && code != 'O') {
        if (code != ERR)
            ungetch(code);
        return ESCAPE;
    }
    char tail[32] = "";
    for (size_t len = 0; len + 1 < sizeof tail && (code = getch()) != ERR;) {
        tail[len++] = (char)code;
        if (code >= '@')
            break;
    }
    for (size_t i = 0; i < PTOP_COUNT(common_sequences); i++)
        if (strcmp(tail, common_sequences[i].tail) == 0)
            return common_sequences[i].code;
    return ERR;
}

/* Captures hold UTF-8 in any locale, so that is what a typed name must be. */
static void read_character(int first, struct user_input *out) {
    const size_t length = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : first >= 0xC0 ? 2 : 1;
    char bytes[PTOP_UTF8_MAX] = {(char)first};
    struct ptop_text text = {bytes, 1};
    timeout(SEQUENCE_WAIT_MS);
    while (text.len < length) {
        const int next = getch();
        if (next < 0x80 || next >= 0xC0) {
            if (next != ERR)
                ungetch(next);
            break;
        }
        bytes[text.len++] = (char)next;
    }
    nodelay(stdscr, TRUE);
    ptop_utf8_encode(ptop_utf8_take(&text), out->typed);
    memcpy(out->key, out->typed, sizeof out->typed);
}

static void read_key(int code, struct user_input *out) {
    if (code > 0 && code < ' ')
        snprintf(out->key, sizeof out->key, "Ctrl-%c", code + '@');
    else if (code >= ' ' && code <= 0xFF && code != DELETE)
        read_character(code, out);
    else if (code >= KEY_F(1) && code <= KEY_F(LAST_FUNCTION_KEY))
        snprintf(out->key, sizeof out->key, "F%d", code - KEY_F0);
    for (size_t i = 0; i < PTOP_COUNT(named_keys); i++)
        if (named_keys[i].code == code)
            snprintf(out->key, sizeof out->key, "%s", named_keys[i].name);
    out->kind = out->key[0] ? INPUT_KEY : INPUT_UNKNOWN;
}

/* Curses reports a burst of mouse events as one key, and hands them over newest first. */
static void read_mouse(struct user_input *out) {
    MEVENT event, release = {0};
    while (out->kind == INPUT_UNKNOWN && getmouse(&event) == OK) {
        out->x = event.x;
        out->y = event.y;
        if (event.bstate & BUTTON1_PRESSED)
            out->kind = INPUT_CLICK;
        else if (event.bstate & BUTTON4_PRESSED)
            out->kind = INPUT_WHEEL_UP;
        else if (event.bstate & BUTTON5_PRESSED)
            out->kind = INPUT_WHEEL_DOWN;
        else if (event.bstate & BUTTON1_RELEASED)
            release = event;
    }
    if (release.bstate && out->kind == INPUT_CLICK)
        ungetmouse(&release);
    else if (release.bstate && out->kind == INPUT_UNKNOWN)
        *out = (struct user_input){.kind = INPUT_RELEASE, .x = release.x, .y = release.y};
}

bool input_read(struct user_input *out) {
    *out = (struct user_input){.kind = INPUT_UNKNOWN};
    const int code = getch();
    if (code == KEY_MOUSE)
        read_mouse(out);
    else if (code != ERR)
        read_key(code == ESCAPE ? read_after_escape() : code, out);
    return code != ERR;
}
