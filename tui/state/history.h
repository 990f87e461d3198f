/* tui/state/history.h: the queries that undo and redo move through. */
#ifndef PTOP_TUI_STATE_HISTORY_H
#define PTOP_TUI_STATE_HISTORY_H

#include "tui/state/side.h"

struct moment {
    struct ptop_query query;
    struct place place; /* as the user left it */
};

/* Has at least one entry while it is in use. */
struct history {
    PTOP_ARRAY(struct moment) entries; /* oldest first */
    uint32_t now;                      /* the entry of the current query */
    uint64_t commits;                  /* how many entries have ever been pushed */
    /* The redo entries that pushes removed, last first. A cancelled key puts them back. */
    PTOP_ARRAY(struct moment) abandoned;
};

static inline struct moment *history_current(struct history *history) {
    return &history->entries.at[history->now];
}

/* Makes room, so that the next history_push cannot fail. */
bool history_reserve(struct history *history, struct ptop_error *err);
/* Takes over the query and makes it the current one. A full history drops its oldest entry. */
void history_push(struct history *history, struct ptop_query *query);
/* Removes the last `commits` entries and restores the redo entries that they displaced. If
 * `commits` is 0, goes to the entry `now` instead. */
void history_roll_back(struct history *history, uint32_t commits, uint32_t now);
void history_forget_abandoned(struct history *history);

/* The latest earlier place that had a cursor, or an empty place. With `same_way_up`, skips the
 * places whose tree was not inverted as the current query's is. */
const struct place *history_latest_place(const struct history *history, bool same_way_up);

void history_free(struct history *history);

#endif
