/* tui/commands/output/page.h: text for people, made safe and fitted to the width at hand. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_PAGE_H
#define PTOP_TUI_COMMANDS_OUTPUT_PAGE_H

#include <stdio.h>

#include "core/base/text.h"

struct page {
    FILE *out;
    size_t width, column;
};

/* As wide as $COLUMNS, else the terminal, else 80. */
struct page page_on(FILE *out);

/* Adds to the line, whatever its length. Only for the program's own ASCII text and numbers. */
void page_cells(struct page *page, const char *format, ...) PTOP_PRINTF(2, 3);
/* Adds a name, shortened to `columns`, and pads it to that width. */
void page_column(struct page *page, const char *name, size_t columns);
/* Ends the line with a name, shortened to fit, and with the remark if there is room for it. */
void page_name(struct page *page, const char *name, const char *remark);
/* The same, but first leaves out template arguments, parameters and namespaces. */
void page_function(struct page *page, const char *name, const char *remark);
/* The same, with a mark after the name for which there is always room. */
void page_marked_function(struct page *page, const char *name, const char *mark,
                          const char *remark);
void page_end_line(struct page *page);

/* Ends the line with text that wraps at spaces, hanging at the present column. */
void page_words(struct page *page, const char *format, ...) PTOP_PRINTF(2, 3);
/* The same, after a label in a margin of fixed width. */
void page_field(struct page *page, const char *label, const char *format, ...) PTOP_PRINTF(3, 4);

/* Says that a list was cut after so many rows. */
void page_truncation(struct page *page, uint64_t shown);

#endif
