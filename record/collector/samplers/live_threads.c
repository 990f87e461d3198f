#include "record/collector/samplers/live_threads.h"

#include <stdlib.h>

struct ptop_live_thread *ptop_live_threads_find(const struct ptop_live_threads *threads,
                                                const struct ptop_task *task) {
    const uint32_t row = ptop_map_get(&threads->row_of_thread, ptop_thread_key(task));
    return row ? &threads->rows.at[row - 1] : NULL;
}

bool ptop_live_threads_add(struct ptop_live_threads *threads, const struct ptop_live_thread *thread,
                           struct ptop_error *err) {
    /* Memory is reserved now, so that a removal cannot fail. */
    const size_t most = (size_t)threads->rows.len + 1;
    TRY(PTOP_RESERVE(&threads->rows, most, err) && PTOP_RESERVE(&threads->vacant_rows, most, err));
    uint32_t *row = ptop_map_slot(&threads->row_of_thread, ptop_thread_key(&thread->task), err);
    TRY(row);
    if (*row == 0)
        *row = 1 + (threads->vacant_rows.len ? threads->vacant_rows.at[--threads->vacant_rows.len]
                                             : threads->rows.len++);
    else if (thread->is_outside == threads->rows.at[*row - 1].is_outside &&
             thread->task.image < threads->rows.at[*row - 1].task.image)
        return true;
    threads->rows.at[*row - 1] = *thread;
    return true;
}

void ptop_live_threads_remove(struct ptop_live_threads *threads, const struct ptop_task *task) {
    const uint32_t row = ptop_map_get(&threads->row_of_thread, ptop_thread_key(task));
    if (row == 0 || threads->rows.at[row - 1].task.image != task->image)
        return;
    ptop_map_remove(&threads->row_of_thread, ptop_thread_key(task));
    threads->rows.at[row - 1] = (struct ptop_live_thread){0};
    threads->vacant_rows.at[threads->vacant_rows.len++] = row - 1;
}

void ptop_live_threads_free(struct ptop_live_threads *threads) {
    free(threads->rows.at);
    free(threads->vacant_rows.at);
    ptop_map_free(&threads->row_of_thread);
}
