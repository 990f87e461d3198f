#include "core/base/progress.h"

static _Thread_local struct ptop_progress_callback current;

void ptop_progress_set_callback(struct ptop_progress_callback watcher) {
    current = watcher;
}

static bool goes_on(const char *task, size_t done, size_t total) {
    return !current.goes_on || current.goes_on(current.context, task, done, total);
}

void ptop_progress_report(const char *task, size_t done, size_t total) {
    goes_on(task, done, total);
}

bool ptop_progress_check(const char *task, size_t done, size_t total, struct ptop_error *err) {
    return goes_on(task, done, total) ||
           PTOP_FAIL(err, PTOP_E_CANCELLED, "", "", "cancelled while %s", task);
}
