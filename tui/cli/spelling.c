#include "tui/cli/spelling.h"

#include "core/base/array.h"

enum { LONGEST_WORD = 32, SHORTEST_PREFIX = 3 };

/* Edits between two words, where swapping neighbours is one. */
static size_t distance(struct ptop_text a, struct ptop_text b) {
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a.len; i++) {
        for (size_t j = 0; j <= b.len; j++) {
            size_t least = PTOP_MAX(i, j);
            if (i > 0 && j > 0) {
                least = PTOP_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                least = PTOP_MIN(least, cost[i - 1][j - 1] + (a.at[i - 1] != b.at[j - 1]));
            }
            if (i > 1 && j > 1 && a.at[i - 1] == b.at[j - 2] && a.at[i - 2] == b.at[j - 1])
                least = PTOP_MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = least;
        }
    }
    return cost[a.len][b.len];
}

void guess_consider(struct guess *guess, const char *name) {
    const struct ptop_text typed = guess->typed, candidate = ptop_text_of(name);
    if (typed.len > LONGEST_WORD || candidate.len > LONGEST_WORD)
        return;
    const size_t edits = distance(typed, candidate);
    const bool is_prefix = typed.len >= SHORTEST_PREFIX && strncmp(name, typed.at, typed.len) == 0;
    const bool is_near = is_prefix || edits <= (typed.len > 5 ? 2 : 1);
    if (is_near && (!guess->best || edits < guess->distance)) {
        guess->best = name;
        guess->distance = edits;
    }
}
