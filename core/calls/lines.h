/* core/calls/lines.h: weight by line of source, under an analysis's query. */
#ifndef PTOP_CORE_CALLS_LINES_H
#define PTOP_CORE_CALLS_LINES_H

#include "core/calls/analysis.h"

struct ptop_line_weight {
    double self, total; /* a stack adds to the total once, however often it passes the line */
    uint32_t line;      /* 0 stands for the places whose line is not known */
};

struct ptop_lines {
    PTOP_ARRAY(struct ptop_line_weight) known; /* rising by line */
    struct ptop_line_weight unknown;
    double self, total; /* of all of them together */
};

enum ptop_line_reach {
    PTOP_LINES_OF_FUNCTION,
    PTOP_LINES_OF_FILE, /* with the other functions of its file, if it has one */
};

/* Takes time in proportion to the stacks in use. The caller frees out->known.at, even on failure.
 */
bool ptop_lines_weigh(const struct ptop_analysis *analysis, ptop_function_id function,
                      enum ptop_line_reach reach, struct ptop_lines *out, struct ptop_error *err);

/* The first row whose line is not before this one; the number of rows if there is none. */
uint32_t ptop_lines_seek(const struct ptop_lines *lines, uint32_t line);

/* Reorders by absolute total, then self weight. ptop_lines_seek no longer works. */
void ptop_lines_sort_hottest_first(struct ptop_lines *lines);

#endif
