/* importers/formats/perf/syntax.h: the kinds of line that perf script prints. Each parser takes a
 * line with no blanks at its end, and borrows from it. A part that is missing is empty. */
#ifndef PTOP_IMPORTERS_FORMATS_PERF_SYNTAX_H
#define PTOP_IMPORTERS_FORMATS_PERF_SYNTAX_H

#include "core/base/text.h"

/* "comm [pid/]tid [cpu] time: period event: rest", of which perf script -F can leave out any. */
struct ptop_perf_header {
    struct ptop_text comm, pid, tid, event;
    struct ptop_text rest; /* with the blanks before it */
    bool has_time;
    int64_t time;
    uint64_t period;
};

/* Any line parses as a header, even if it holds only a name. */
struct ptop_perf_header ptop_perf_parse_header(struct ptop_text line);

/* Whether the line has enough of a header's fields that it cannot be other text. */
static inline bool ptop_perf_header_is_sure(const struct ptop_perf_header *header) {
    return header->has_time || (header->event.len && header->tid.len);
}

/* The part of a header's rest that is the one frame of a sample without a call chain. */
bool ptop_perf_find_own_frame(struct ptop_text rest, struct ptop_text *out);

/* "address symbol+0xoffset (module)". */
struct ptop_perf_frame {
    struct ptop_text address, symbol, module;
    bool has_module, is_inlined;
};

bool ptop_perf_starts_with_address(struct ptop_text text);
bool ptop_perf_parse_frame(struct ptop_text line, struct ptop_perf_frame *out);

/* "file:line", or "module[address]" where that is unknown. */
struct ptop_perf_source {
    struct ptop_text file;
    uint32_t line;
    bool is_inlined;
};

/* Whether it is indented as perf indents a source line. */
static inline bool ptop_perf_is_under_frame(struct ptop_text line) {
    return line.len > 2 && line.at[0] == ' ' && line.at[1] == ' ' && line.at[2] != ' ';
}

bool ptop_perf_parse_source(struct ptop_text line, struct ptop_perf_source *out);

#endif
