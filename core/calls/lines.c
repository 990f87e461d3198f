#include "core/calls/lines.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/calls/places.h"

struct wanted {
    const struct ptop_profile *profile;
    ptop_function_id function;
    enum ptop_line_reach reach;
};

static bool is_wanted(const struct wanted *wanted, ptop_function_id function) {
    const struct ptop_function *functions = wanted->profile->functions.at;
    const struct ptop_function *chosen = &functions[wanted->function.i];
    return function.i == wanted->function.i ||
           (wanted->reach == PTOP_LINES_OF_FILE && chosen->file.i &&
            functions[function.i].file.i == chosen->file.i &&
            functions[function.i].file_identity.i == chosen->file_identity.i);
}

static bool find_line(void *wanted, const struct ptop_spot *spot, uint32_t *key,
                      struct ptop_error *err) {
    (void)err;
    if (is_wanted(wanted, spot->function))
        *key = PTOP_MIN(spot->location->line, PTOP_MAX_ROWS);
    return true;
}

bool ptop_lines_weigh(const struct ptop_analysis *analysis, ptop_function_id function,
                      enum ptop_line_reach reach, struct ptop_lines *out, struct ptop_error *err) {
    struct wanted wanted = {ptop_analysis_result(analysis)->profile, function, reach};
    struct ptop_places places;
    bool ok = ptop_places_weigh(analysis, find_line, &wanted, &places, err);
    *out = (struct ptop_lines){.self = places.self, .total = places.total};
    for (uint32_t i = 0; ok && i < places.len; i++) {
        const struct ptop_line_weight row = {places.at[i].self, places.at[i].total,
                                             places.at[i].key};
        if (row.line)
            ok = PTOP_PUSH(&out->known, err, row);
        else
            out->unknown = row;
    }
    free(places.at);
    return ok;
}

uint32_t ptop_lines_seek(const struct ptop_lines *lines, uint32_t line) {
    uint32_t row;
    PTOP_BISECT(row, lines->known.len, lines->known.at[row].line < line);
    return row;
}

static int hottest_first(const void *left, const void *right) {
    const struct ptop_line_weight *a = left, *b = right;
    if (fabs(a->total) != fabs(b->total))
        return fabs(a->total) > fabs(b->total) ? -1 : 1;
    if (fabs(a->self) != fabs(b->self))
        return fabs(a->self) > fabs(b->self) ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

void ptop_lines_sort_hottest_first(struct ptop_lines *lines) {
    if (lines->known.len)
        qsort(lines->known.at, lines->known.len, sizeof *lines->known.at, hottest_first);
}
