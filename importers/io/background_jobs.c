#include "importers/io/background_jobs.h"

#include <sched.h>

#include "importers/io/helper_thread.h"

static void *run_worker(void *context) {
    struct ptop_chores *chores = context;
    pthread_mutex_lock(&chores->lock);
    while (chores->done < chores->posted || !chores->stopping) {
        if (chores->done == chores->posted) {
            pthread_cond_wait(&chores->changed, &chores->lock);
            continue;
        }
        const struct ptop_chore chore = chores->ring[chores->done % PTOP_MOST_CHORES];
        const bool is_dropped = chores->failed;
        pthread_mutex_unlock(&chores->lock);
        const bool succeeded = !is_dropped && chore.run(chore.subject, &chores->error);
        pthread_mutex_lock(&chores->lock);
        chores->failed = !succeeded;
        chores->done++;
        pthread_cond_signal(&chores->changed);
    }
    pthread_mutex_unlock(&chores->lock);
    return NULL;
}

static bool has_other_processor(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) > 1;
}

static bool is_threaded(struct ptop_chores *chores) {
    if (chores->state == PTOP_CHORES_UNSTARTED) {
        chores->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        chores->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
        const bool started = has_other_processor() &&
                             ptop_start_worker(&chores->worker, NULL, run_worker, chores) == 0;
        chores->state = started ? PTOP_CHORES_THREADED : PTOP_CHORES_ALONE;
    }
    return chores->state == PTOP_CHORES_THREADED;
}

static void lock_when_down_to(struct ptop_chores *chores, uint32_t pending) {
    pthread_mutex_lock(&chores->lock);
    while (chores->posted - chores->done > pending)
        pthread_cond_wait(&chores->changed, &chores->lock);
}

void ptop_chores_post(struct ptop_chores *chores, struct ptop_chore chore) {
    if (!is_threaded(chores)) {
        chores->failed = chores->failed || !chore.run(chore.subject, &chores->error);
        return;
    }
    lock_when_down_to(chores, PTOP_MOST_CHORES - 1);
    chores->ring[chores->posted++ % PTOP_MOST_CHORES] = chore;
    pthread_mutex_unlock(&chores->lock);
    pthread_cond_signal(&chores->changed);
}

bool ptop_chores_await(struct ptop_chores *chores, uint32_t pending, struct ptop_error *err) {
    const bool is_shared = chores->state == PTOP_CHORES_THREADED;
    if (is_shared)
        lock_when_down_to(chores, pending);
    const bool failed = chores->failed;
    if (is_shared)
        pthread_mutex_unlock(&chores->lock);
    if (failed)
        *err = chores->error;
    return !failed;
}

void ptop_chores_close(struct ptop_chores *chores) {
    if (chores->state != PTOP_CHORES_THREADED)
        return;
    pthread_mutex_lock(&chores->lock);
    chores->stopping = true;
    pthread_cond_signal(&chores->changed);
    pthread_mutex_unlock(&chores->lock);
    pthread_join(chores->worker, NULL);
    pthread_cond_destroy(&chores->changed);
    pthread_mutex_destroy(&chores->lock);
    chores->state = PTOP_CHORES_ALONE;
}
