#include "core/model/unclosed_spans.h"

#include <stdlib.h>

enum { WORD_BITS = 64 };

/* Of the spans of one stack. */
struct latest {
    const struct ptop_series *series; /* in which it was found */
    int64_t end;
};

static uint32_t words_for(const struct ptop_series *series) {
    return series->duration ? series->len / WORD_BITS + 1 : 0;
}

static void find_latest_ends(const struct ptop_series *series, struct latest *latest) {
    for (uint32_t row = series->len; row-- > 0;) {
        struct latest *known = &latest[series->stack[row].i];
        const int64_t end = ptop_span_range(series, row).end;
        if (known->series != series || known->end < end)
            *known = (struct latest){series, end};
    }
}

static bool release_series(struct ptop_unclosed_spans *unclosed, struct ptop_series *series,
                           const ptop_stack_id *parents, struct latest *latest,
                           struct ptop_error *err) {
    if (!series->duration)
        return true;
    TRY(PTOP_RESERVE(unclosed, (size_t)unclosed->len + words_for(series), err));
    uint64_t *words = unclosed->at + unclosed->len;
    memset(words, 0, words_for(series) * sizeof *words);
    unclosed->len += words_for(series);
    find_latest_ends(series, latest);
    for (uint32_t row = 0; row < series->len; row++) {
        if (!series->has_parent[row])
            continue;
        const struct latest *parent = &latest[parents[series->stack[row].i].i];
        if (parent->series != series || parent->end < ptop_span_range(series, row).end) {
            series->has_parent[row] = false;
            words[row / WORD_BITS] |= UINT64_C(1) << row % WORD_BITS;
        }
    }
    return true;
}

bool ptop_unclosed_spans_release(struct ptop_unclosed_spans *unclosed, struct ptop_profile *profile,
                                 struct ptop_error *err) {
    ptop_unclosed_spans_restore(unclosed, profile);
    struct latest *latest;
    bool ok = PTOP_NEW(latest, profile->stacks.len, err);
    for (uint32_t t = 0; t < profile->threads.len; t++)
        for (uint32_t s = 0; ok && s < profile->threads.at[t].series.len; s++)
            ok = release_series(unclosed, &profile->threads.at[t].series.at[s],
                                profile->stacks.parent, latest, err);
    free(latest);
    return ok;
}

void ptop_unclosed_spans_restore(struct ptop_unclosed_spans *unclosed,
                                 struct ptop_profile *profile) {
    uint32_t next = 0;
    for (uint32_t t = 0; next < unclosed->len && t < profile->threads.len; t++) {
        for (uint32_t s = 0; next < unclosed->len && s < profile->threads.at[t].series.len; s++) {
            struct ptop_series *series = &profile->threads.at[t].series.at[s];
            for (size_t word = 0; word < words_for(series); word++)
                for (uint64_t bits = unclosed->at[next++]; bits; bits &= bits - 1)
                    series->has_parent[word * WORD_BITS + (size_t)__builtin_ctzll(bits)] = true;
        }
    }
    unclosed->len = 0;
}
