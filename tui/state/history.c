#include "tui/state/history.h"

#include <stdlib.h>

enum { LONGEST_HISTORY = 500 };

static void moment_free(struct moment *moment) {
    ptop_query_free(&moment->query);
    place_free(&moment->place);
}

bool history_reserve(struct history *history, struct ptop_error *err) {
    TRY(PTOP_RESERVE(&history->entries, (size_t)history->now + 2, err));
    return PTOP_RESERVE(&history->abandoned, history->abandoned.len + history->entries.len, err);
}

void history_push(struct history *history, struct ptop_query *query) {
    struct moment *entries = history->entries.at;
    while (history->entries.len > history->now + 1)
        history->abandoned.at[history->abandoned.len++] = entries[--history->entries.len];
    if (history->entries.len == LONGEST_HISTORY) {
        moment_free(&entries[0]);
        memmove(entries, entries + 1, --history->entries.len * sizeof *entries);
    }
    history->commits++;
    history->now = history->entries.len++;
    entries[history->now] = (struct moment){.query = *query};
    *query = (struct ptop_query){0};
}

void history_roll_back(struct history *history, uint32_t commits, uint32_t now) {
    struct moment *entries = history->entries.at;
    history->now = commits ? history->now - commits : now;
    for (; commits > 0; commits--)
        moment_free(&entries[--history->entries.len]);
    while (history->abandoned.len)
        entries[history->entries.len++] = history->abandoned.at[--history->abandoned.len];
}

void history_forget_abandoned(struct history *history) {
    while (history->abandoned.len)
        moment_free(&history->abandoned.at[--history->abandoned.len]);
}

const struct place *history_latest_place(const struct history *history, bool same_way_up) {
    static const struct place nowhere;
    const bool inverted = history->entries.at[history->now].query.invert;
    for (uint32_t i = history->now; i-- > 0;) {
        const struct place *place = &history->entries.at[i].place;
        if (place->cursor.len && (!same_way_up || place->cursor.inverted == inverted))
            return place;
    }
    return &nowhere;
}

void history_free(struct history *history) {
    for (uint32_t i = 0; i < history->entries.len; i++)
        moment_free(&history->entries.at[i]);
    free(history->entries.at);
    history_forget_abandoned(history);
    free(history->abandoned.at);
}
