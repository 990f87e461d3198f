#include "core/base/suggest.h"

#include <stdio.h>

#include "core/base/array.h"

enum { COMPARED_BYTES = 64, FAR = 1 << 20 };

/* Edits between the first bytes of the two, or FAR once there must be more than `limit`. */
static size_t edit_distance(struct ptop_text a, struct ptop_text b, size_t limit) {
    if (a.len > b.len + limit || b.len > a.len + limit)
        return FAR;
    a.len = PTOP_MIN(a.len, COMPARED_BYTES);
    b.len = PTOP_MIN(b.len, COMPARED_BYTES);
    size_t row[COMPARED_BYTES + 1];
    for (size_t j = 0; j <= b.len; j++)
        row[j] = j;
    for (size_t i = 1; i <= a.len; i++) {
        size_t diagonal = row[0], least = row[0] = i;
        for (size_t j = 1; j <= b.len; j++) {
            const size_t replaced = diagonal + ((a.at[i - 1] | 0x20) != (b.at[j - 1] | 0x20));
            diagonal = row[j];
            row[j] = PTOP_MIN(replaced, PTOP_MIN(row[j], row[j - 1]) + 1);
            least = PTOP_MIN(least, row[j]);
        }
        if (least > limit)
            return FAR;
    }
    return row[b.len] > limit ? FAR : row[b.len];
}

static size_t distance_to(struct ptop_text wanted, struct ptop_text name) {
    const size_t edits = edit_distance(wanted, name, PTOP_MIN(wanted.len / 4 + 2, 8));
    /* A name with its namespace or parameters left off is near, however long those are. */
    if (name.len >= wanted.len && ptop_text_contains(name, wanted))
        return PTOP_MIN(edits * 16, 17 + PTOP_MIN(name.len - wanted.len, 200) / 8);
    return edits == FAR || edits >= wanted.len ? FAR : edits * 16;
}

void ptop_suggestions_consider(struct ptop_suggestions *suggestions, struct ptop_text name) {
    const size_t distance = name.len ? distance_to(suggestions->wanted, name) : FAR;
    if (distance == FAR)
        return;
    for (size_t i = 0; i < suggestions->count; i++)
        if (ptop_text_equal(suggestions->best[i], name))
            return;
    size_t at = suggestions->count;
    for (; at > 0 && suggestions->distance[at - 1] > distance; at--) {
        if (at < PTOP_SUGGESTIONS) {
            suggestions->best[at] = suggestions->best[at - 1];
            suggestions->distance[at] = suggestions->distance[at - 1];
        }
    }
    if (at < PTOP_SUGGESTIONS) {
        suggestions->best[at] = name;
        suggestions->distance[at] = distance;
        suggestions->count = PTOP_MIN(suggestions->count + 1, PTOP_SUGGESTIONS);
    }
}

void ptop_suggestions_offer(const struct ptop_suggestions *suggestions, struct ptop_error *err) {
    for (size_t i = 0; i < suggestions->count; i++) {
        const bool last = i + 1 == suggestions->count;
        const size_t used = strlen(err->message);
        snprintf(err->message + used, sizeof err->message - used, "%s\"%.*s\"%s",
                 i == 0 ? "; did you mean "
                 : last ? " or "
                        : ", ",
                 PTOP_TEXT_ARG(suggestions->best[i]), last ? "?" : "");
    }
}
