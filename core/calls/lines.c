#include "core/calls/lines.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/base/progress.h"
#include "core/query/weighted_stacks.h"

static const char task[] = "weighing lines";

/* One for each node of the weighted stacks. Only those that lead to a leaf are linked. */
struct place {
    double self, total;
    ptop_stack_node first_child, next_sibling;
    uint32_t row_plus_one; /* 0 outside the function or file */
    bool is_leaf;
};

struct weighing {
    const struct ptop_weighted_stacks *weighted;
    struct ptop_stage stage;
    ptop_function_id function;
    enum ptop_line_reach reach;
    struct place *places;
    struct ptop_map row_of_line;
    PTOP_ARRAY(uint32_t) open; /* for each row, its places on the path being visited */
    uint32_t open_in_all;
    struct ptop_lines *out;
};

static void link_places(struct weighing *weighing) {
    const struct ptop_weighted_stacks *weighted = weighing->weighted;
    for (uint32_t leaf = 0; leaf < weighted->leaves.len; leaf++) {
        ptop_progress_report_at(task, leaf, weighted->leaves.len);
        struct place *place = &weighing->places[weighing->stage.node_of_leaf[leaf]];
        place->self += weighted->leaves.at[leaf].weight;
        place->is_leaf = true;
    }
    for (ptop_stack_node n = weighted->len - 1; n > 0; n--) {
        ptop_progress_report_at(task, weighted->len - n, weighted->len);
        struct place *place = &weighing->places[n];
        struct place *parent = &weighing->places[weighing->stage.parent[n]];
        if (!place->is_leaf && !place->first_child)
            continue;
        place->total += place->self;
        parent->total += place->total;
        place->next_sibling = parent->first_child;
        parent->first_child = n;
    }
}

static bool is_wanted(const struct weighing *weighing, ptop_function_id function) {
    const struct ptop_function *functions = weighing->weighted->profile->functions.at;
    const struct ptop_function *chosen = &functions[weighing->function.i];
    return function.i == weighing->function.i ||
           (weighing->reach == PTOP_LINES_OF_FILE && chosen->file.i &&
            functions[function.i].file.i == chosen->file.i &&
            functions[function.i].file_identity.i == chosen->file_identity.i);
}

/* A collapsed library keeps the locations of the functions that it stands for. */
static uint32_t line_of(const struct weighing *weighing, ptop_stack_node n) {
    const struct ptop_profile *profile = weighing->weighted->profile;
    const struct ptop_location *location =
        &profile->locations.at[profile->stacks.location[weighing->weighted->stack[n].i].i];
    return location->function.i == weighing->stage.function[n].i ? location->line : 0;
}

static bool enter(struct weighing *weighing, ptop_stack_node n, struct ptop_error *err) {
    if (!is_wanted(weighing, weighing->stage.function[n]))
        return true;
    struct ptop_lines *out = weighing->out;
    const uint32_t line = line_of(weighing, n);
    uint32_t *row = ptop_map_slot(&weighing->row_of_line, line, err);
    TRY(row);
    if (*row == 0) {
        TRY(PTOP_PUSH(&out->known, err, (struct ptop_line_weight){.line = line}));
        TRY(PTOP_PUSH(&weighing->open, err, 0));
        *row = out->known.len;
    }
    struct place *place = &weighing->places[n];
    place->row_plus_one = *row;
    out->known.at[*row - 1].self += place->self;
    out->self += place->self;
    if (weighing->open.at[*row - 1]++ == 0)
        out->known.at[*row - 1].total += place->total;
    if (weighing->open_in_all++ == 0)
        out->total += place->total;
    return true;
}

static bool visit_places(struct weighing *weighing, struct ptop_error *err) {
    const struct place *places = weighing->places;
    uint32_t visited = 0;
    for (ptop_stack_node n = places[0].first_child; n;) {
        TRY(ptop_progress_check_at(task, ++visited, weighing->weighted->len, err));
        TRY(enter(weighing, n, err));
        ptop_stack_node next = places[n].first_child;
        for (; !next && n; n = weighing->stage.parent[n]) {
            if (weighing->open.len && places[n].row_plus_one) {
                weighing->open.at[places[n].row_plus_one - 1]--;
                weighing->open_in_all--;
            }
            next = places[n].next_sibling;
        }
        n = next;
    }
    return true;
}

static int by_line(const void *left, const void *right) {
    const struct ptop_line_weight *a = left, *b = right;
    return (a->line > b->line) - (a->line < b->line);
}

static void put_in_order(struct ptop_lines *lines) {
    if (lines->known.len == 0)
        return;
    struct ptop_line_weight *rows = lines->known.at;
    qsort(rows, lines->known.len, sizeof *rows, by_line);
    if (rows[0].line == 0) {
        lines->unknown = rows[0];
        memmove(rows, rows + 1, --lines->known.len * sizeof *rows);
    }
}

bool ptop_lines_weigh(const struct ptop_analysis *analysis, ptop_function_id function,
                      enum ptop_line_reach reach, struct ptop_lines *out, struct ptop_error *err) {
    struct weighing weighing = {.function = function, .reach = reach, .out = out};
    *out = (struct ptop_lines){0};
    bool ok = ptop_analysis_stacks(analysis, &weighing.weighted, &weighing.stage, err) &&
              PTOP_NEW(weighing.places, weighing.weighted->len, err);
    if (ok) {
        link_places(&weighing);
        ok = visit_places(&weighing, err);
        put_in_order(out);
    }
    ptop_stage_free(&weighing.stage);
    free(weighing.places);
    free(weighing.open.at);
    ptop_map_free(&weighing.row_of_line);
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
    return by_line(a, b);
}

void ptop_lines_sort_hottest_first(struct ptop_lines *lines) {
    if (lines->known.len)
        qsort(lines->known.at, lines->known.len, sizeof *lines->known.at, hottest_first);
}
