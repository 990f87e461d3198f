#include "tests/support/screen.h"

#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/utf8.h"
#include "tui/text/cells.h"

static struct test_screen {
    struct ptop_capture capture, baseline;
    struct viewer *viewer;
    SCREEN *curses;
    FILE *in, *out;
    int keyboard;
    off_t output_read;
} screen;

static void close_screen(void *unused) {
    (void)unused;
    viewer_free(screen.viewer);
    endwin();
    delscreen(screen.curses);
    fclose(screen.in);
    fclose(screen.out);
    close(screen.keyboard);
    screen = (struct test_screen){0};
    setlocale(LC_CTYPE, "C");
}

struct viewer *screen_open(struct ptop_profile *profile, struct screen_options options) {
    int ends[2];
    assert_non_null(setlocale(LC_CTYPE, options.locale ? options.locale : "C.UTF-8"));
    assert_int_equal(setenv("NO_COLOR", options.no_color ? "1" : "", 1), 0);
    assert_int_equal(pipe(ends), 0);
    screen.capture = (struct ptop_capture){
        .profile = profile, .follower = options.follower, .name = format_text("test.json")};
    screen.keyboard = ends[1];
    screen.in = fdopen(ends[0], "r");
    screen.out = tmpfile();
    screen.curses = newterm(options.term ? options.term : "xterm-256color", screen.out, screen.in);
    assert_non_null(screen.curses);
    screen.baseline =
        (struct ptop_capture){.profile = options.baseline, .name = format_text("before.json")};
    const struct explore_options start = {.query =
                                              query_from_text(options.query ? options.query : ""),
                                          .frame_budget = 16 * PTOP_NS_PER_MS,
                                          .baseline = options.baseline ? &screen.baseline : NULL};
    own(&screen, close_screen);
    MUST(viewer_new(&screen.capture, &start, &screen.viewer, &test_error));
    viewer_attach(screen.viewer);
    set_escdelay(0);
    meta(stdscr, TRUE); /* curses takes a pipe for a line of seven bits */
    screen_resize(options.width ? options.width : 80, options.height ? options.height : 24);
    return screen.viewer;
}

void screen_resize(int width, int height) {
    assert_int_equal(resize_term(height, width), OK);
    MUST(viewer_draw(screen.viewer, &test_error));
}

void screen_send(const char *bytes) {
    assert_int_equal(write(screen.keyboard, bytes, strlen(bytes)), strlen(bytes));
    MUST(viewer_read_input(screen.viewer, &test_error));
    MUST(viewer_draw(screen.viewer, &test_error));
}

static const char *bytes_of(struct ptop_text key) {
    static const char *const named[][2] = {
        {"Up", "\033OA"},   {"Down", "\033OB"},    {"Right", "\033OC"},   {"Left", "\033OD"},
        {"Home", "\033OH"}, {"End", "\033OF"},     {"PgUp", "\033[5~"},   {"PgDn", "\033[6~"},
        {"Enter", "\r"},    {"Esc", "\033"},       {"Tab", "\t"},         {"Shift-Tab", "\033[Z"},
        {"Space", " "},     {"Backspace", "\177"}, {"Delete", "\033[3~"},
    };
    for (size_t i = 0; i < PTOP_COUNT(named); i++)
        if (ptop_text_is(key, named[i][0]))
            return named[i][1];
    if (ptop_text_strip_prefix(&key, "Ctrl-"))
        return format_text("%c", *key.at - '@');
    assert_int_equal(key.len, 1);
    return format_text("%c", *key.at);
}

void screen_press(const char *keys) {
    struct ptop_text rest = ptop_text_of(keys);
    for (struct ptop_text key; ptop_text_split(&rest, ' ', &key);)
        screen_send(bytes_of(key));
}

void screen_enter(const char *text) {
    screen_send(format_text("%s\r", text));
}

void screen_click(int x, int y) {
    screen_send(format_text("\033[<0;%d;%dM\033[<0;%d;%dm", x + 1, y + 1, x + 1, y + 1));
}

void screen_wheel(bool down) {
    screen_send(format_text("\033[<%d;10;10M", 64 + down));
}

static char *finish(struct ptop_buffer *text) {
    while (text->len && text->at[text->len - 1] == ' ')
        text->len--;
    char *copy = format_text("%.*s", (int)text->len, ptop_buffer_text(text).at);
    ptop_buffer_free(text);
    return copy;
}

static void read_row(int y, attr_t only, struct ptop_buffer *out) {
    for (int x = 0; x < getmaxx(curscr);) {
        cchar_t cell;
        wchar_t characters[CCHARW_MAX + 1];
        attr_t look;
        short pair;
        mvwin_wch(curscr, y, x, &cell);
        getcchar(&cell, characters, &look, &pair, NULL);
        for (const wchar_t *at = characters; *at && (look & only) == only; at++) {
            char bytes[PTOP_UTF8_MAX];
            const struct ptop_text text = {bytes, ptop_utf8_encode((uint32_t)*at, bytes)};
            MUST(ptop_buffer_append(out, text, &test_error));
        }
        x += PTOP_MAX(1, wcwidth(characters[0]));
    }
}

static char *cells_of_row(int y, attr_t only) {
    struct ptop_buffer text = {0};
    int cursor_y, cursor_x;
    getyx(curscr, cursor_y, cursor_x);
    read_row(y, only, &text);
    wmove(curscr, cursor_y, cursor_x);
    return finish(&text);
}

char *screen_row(int y) {
    return cells_of_row(y, A_NORMAL);
}

char *screen_text(void) {
    struct ptop_buffer text = {0};
    for (int y = 0; y < getmaxy(curscr); y++)
        MUST(ptop_buffer_printf(&text, &test_error, "%s\n", screen_row(y)));
    return finish(&text);
}

static char *squeeze(char *text) {
    char *end = text;
    for (const char *at = text; *at; at++)
        if (*at != ' ' || (end > text && end[-1] != ' '))
            *end++ = *at;
    *end = '\0';
    return text;
}

/* The title is passed over, since its alarm is in reverse video too. */
char *screen_cursor(void) {
    for (int y = 1; y < getmaxy(curscr); y++) {
        char *text = cells_of_row(y, A_REVERSE);
        if (*text)
            return squeeze(text);
    }
    return format_text("%s", "");
}

struct spot {
    int x, y;
};

static struct spot find(const char *text) {
    for (int y = 0; y < getmaxy(curscr); y++) {
        const char *row = screen_row(y), *at = strstr(row, text);
        if (at)
            return (struct spot){cells_width((struct ptop_text){row, (size_t)(at - row)}), y};
    }
    fail_msg("\"%s\" is not on the screen:\n%s", text, screen_text());
    return (struct spot){0};
}

char *screen_row_with(const char *text) {
    return squeeze(screen_row(find(text).y));
}

void screen_click_on(const char *text) {
    const struct spot spot = find(text);
    screen_click(spot.x, spot.y);
}

attr_t screen_look_of(const char *text) {
    const struct spot spot = find(text);
    return mvwinch(stdscr, spot.y, spot.x) & A_ATTRIBUTES;
}

char *screen_output(void) {
    const int file = fileno(screen.out);
    const size_t size = (size_t)(lseek(file, 0, SEEK_CUR) - screen.output_read);
    char *bytes = own(calloc(size + 1, 1), free);
    assert_int_equal(pread(file, bytes, size, screen.output_read), size);
    screen.output_read += (off_t)size;
    return bytes;
}

static bool add_option(void *context, enum ptop_option option, const char *value,
                       struct ptop_error *err) {
    struct ptop_buffer *text = context;
    return ptop_buffer_printf(text, err, "%s%s%s%s", text->len ? "\n" : "",
                              ptop_option_table[option].name, value ? " " : "", value ? value : "");
}

char *screen_query(void) {
    struct ptop_buffer text = {0};
    MUST(ptop_query_visit(workspace_query(&screen.viewer->workspace), add_option, &text,
                          &test_error));
    return finish(&text);
}
