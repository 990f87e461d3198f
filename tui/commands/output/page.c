#include "tui/commands/output/page.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "core/base/array.h"
#include "tui/text/quantity.h"
#include "tui/text/safe.h"
#include "tui/text/shorten.h"

enum {
    DEFAULT_WIDTH = 80,
    LEAST_WIDTH = 40,
    LEAST_NAME_WIDTH = 16,
    LABEL_WIDTH = 11,
    PARAGRAPH_BYTES = 4096,
};

struct page page_on(FILE *out) {
    const char *columns = getenv("COLUMNS");
    uint64_t width = 0;
    struct winsize window;
    if (!columns || !ptop_text_to_u64(ptop_text_of(columns), &width) || width == 0) {
        const bool is_known = ioctl(fileno(out), TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
        width = is_known ? window.ws_col : DEFAULT_WIDTH;
    }
    return (struct page){.out = out, .width = PTOP_MAX(PTOP_MIN(width, INT32_MAX), LEAST_WIDTH)};
}

void page_cells(struct page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int written = vfprintf(page->out, format, arguments);
    va_end(arguments);
    if (written > 0)
        page->column += (size_t)written;
}

void page_column(struct page *page, const char *name, size_t columns) {
    const size_t taken = safe_print_within(page->out, ptop_text_of(name), columns);
    page->column += taken;
    page_cells(page, "%*s", (int)(columns - taken), "");
}

void page_end_line(struct page *page) {
    fputc('\n', page->out);
    page->column = 0;
}

static size_t room_for_name(const struct page *page, const char *mark) {
    const size_t used = page->column + strlen(mark);
    return PTOP_MAX(page->width, used + LEAST_NAME_WIDTH) - used;
}

static void end_with(struct page *page, struct ptop_text name, const char *mark,
                     const char *remark) {
    const size_t room = room_for_name(page, mark);
    const size_t taken = safe_print_within(page->out, name, room);
    fputs(mark, page->out);
    if (*remark && taken + sizeof " ()" - 1 + safe_width(page->out, ptop_text_of(remark)) <= room) {
        fputs(" (", page->out);
        safe_print(page->out, ptop_text_of(remark));
        fputc(')', page->out);
    }
    page_end_line(page);
}

void page_name(struct page *page, const char *name, const char *remark) {
    end_with(page, ptop_text_of(name), "", remark);
}

void page_marked_function(struct page *page, const char *name, const char *mark,
                          const char *remark) {
    struct short_name storage;
    end_with(page, shorten_name(ptop_text_of(name), (int)room_for_name(page, mark), &storage), mark,
             remark);
}

void page_function(struct page *page, const char *name, const char *remark) {
    page_marked_function(page, name, "", remark);
}

PTOP_PRINTF(2, 0) static void wrap(struct page *page, const char *format, va_list arguments) {
    char paragraph[PARAGRAPH_BYTES];
    if (vsnprintf(paragraph, sizeof paragraph, format, arguments) >= (int)sizeof paragraph)
        memcpy(paragraph + sizeof paragraph - sizeof "...", "...", sizeof "...");
    const size_t margin = page->column;
    struct ptop_text rest = ptop_text_of(paragraph), word;
    for (bool is_first = true; ptop_text_split(&rest, ' ', &word); is_first = false) {
        const size_t width = safe_width(page->out, word);
        if (!is_first && page->column + 1 + width > page->width) {
            page_end_line(page);
            page_cells(page, "%*s", (int)margin, "");
        } else if (!is_first) {
            page_cells(page, " ");
        }
        safe_print(page->out, word);
        page->column += width;
    }
    page_end_line(page);
}

void page_words(struct page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    wrap(page, format, arguments);
    va_end(arguments);
}

void page_field(struct page *page, const char *label, const char *format, ...) {
    page_cells(page, "%-*s", LABEL_WIDTH, label);
    va_list arguments;
    va_start(arguments, format);
    wrap(page, format, arguments);
    va_end(arguments);
}

void page_truncation(struct page *page, uint64_t shown) {
    page_end_line(page);
    page_words(page, "Cut to %" PRIu64 " row%s; --limit 0 prints all.", shown, plural(shown));
}
