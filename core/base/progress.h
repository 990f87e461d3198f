/* core/base/progress.h: long loops call back here, to report progress and to learn that they were
 * cancelled. Each thread has its own callback, or none. A cancelled loop fails with
 * PTOP_E_CANCELLED. */
#ifndef PTOP_CORE_BASE_PROGRESS_H
#define PTOP_CORE_BASE_PROGRESS_H

#include <stddef.h>

#include "core/base/error.h"

/* `task` is a literal for the user, such as "merging calls"; `done` and `total` are of one pass.
 * Once it has returned false, `goes_on` must keep returning false until the work has ended. */
struct ptop_progress_callback {
    bool (*goes_on)(void *context, const char *task, size_t done, size_t total);
    void *context;
};

/* A zeroed watcher ends the watch. */
void ptop_progress_set_callback(struct ptop_progress_callback watcher);

/* For a loop that cannot fail: it continues, and the next progress check stops the work. */
void ptop_progress_report(const char *task, size_t done, size_t total);
bool ptop_progress_check(const char *task, size_t done, size_t total, struct ptop_error *err);

/* Row 1 is due, so that even the smallest table has a progress check that a test can cancel at. */
static inline bool ptop_row_is_due(size_t row) {
    enum { ROWS_BETWEEN = 4096 };
    return row % ROWS_BETWEEN == 1;
}

/* These are cheap enough for every row. */
static inline void ptop_progress_report_at(const char *task, size_t row, size_t rows) {
    if (ptop_row_is_due(row))
        ptop_progress_report(task, row, rows);
}

static inline bool ptop_progress_check_at(const char *task, size_t row, size_t rows,
                                          struct ptop_error *err) {
    return !ptop_row_is_due(row) || ptop_progress_check(task, row, rows, err);
}

#endif
