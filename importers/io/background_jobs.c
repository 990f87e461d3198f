#include "importers/io/background_jobs.h"

#include <sched.h>

#include "importers/io/helper_thread.h"

static void *run_worker(void *context) {
    struct ptop_background_jobs *jobs = context;
    pthread_mutex_lock(&jobs->lock);
    while (jobs->done < jobs->posted || !jobs->stopping) {
        if (jobs->done == jobs->posted) {
            pthread_cond_wait(&jobs->changed, &jobs->lock);
            continue;
        }
        const struct ptop_background_job job = jobs->ring[jobs->done % PTOP_MOST_BACKGROUND_JOBS];
        const bool is_dropped = jobs->failed;
        pthread_mutex_unlock(&jobs->lock);
        const bool succeeded = !is_dropped && job.run(job.subject, &jobs->error);
        pthread_mutex_lock(&jobs->lock);
        jobs->failed = !succeeded;
        jobs->done++;
        pthread_cond_signal(&jobs->changed);
    }
    pthread_mutex_unlock(&jobs->lock);
    return NULL;
}

static bool has_other_processor(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) > 1;
}

static bool is_threaded(struct ptop_background_jobs *jobs) {
    if (jobs->state == PTOP_JOBS_UNSTARTED) {
        jobs->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        jobs->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
        const bool started = has_other_processor() &&
                             ptop_start_helper_thread(&jobs->worker, NULL, run_worker, jobs) == 0;
        jobs->state = started ? PTOP_JOBS_THREADED : PTOP_JOBS_ALONE;
    }
    return jobs->state == PTOP_JOBS_THREADED;
}

static void lock_when_down_to(struct ptop_background_jobs *jobs, uint32_t pending) {
    pthread_mutex_lock(&jobs->lock);
    while (jobs->posted - jobs->done > pending)
        pthread_cond_wait(&jobs->changed, &jobs->lock);
}

void ptop_background_jobs_post(struct ptop_background_jobs *jobs, struct ptop_background_job job) {
    if (!is_threaded(jobs)) {
        jobs->failed = jobs->failed || !job.run(job.subject, &jobs->error);
        return;
    }
    lock_when_down_to(jobs, PTOP_MOST_BACKGROUND_JOBS - 1);
    jobs->ring[jobs->posted++ % PTOP_MOST_BACKGROUND_JOBS] = job;
    pthread_mutex_unlock(&jobs->lock);
    pthread_cond_signal(&jobs->changed);
}

bool ptop_background_jobs_await(struct ptop_background_jobs *jobs, uint32_t pending,
                                struct ptop_error *err) {
    const bool is_shared = jobs->state == PTOP_JOBS_THREADED;
    if (is_shared)
        lock_when_down_to(jobs, pending);
    const bool failed = jobs->failed;
    if (is_shared)
        pthread_mutex_unlock(&jobs->lock);
    if (failed)
        *err = jobs->error;
    return !failed;
}

void ptop_background_jobs_close(struct ptop_background_jobs *jobs) {
    if (jobs->state != PTOP_JOBS_THREADED)
        return;
    pthread_mutex_lock(&jobs->lock);
    jobs->stopping = true;
    pthread_cond_signal(&jobs->changed);
    pthread_mutex_unlock(&jobs->lock);
    pthread_join(jobs->worker, NULL);
    pthread_cond_destroy(&jobs->changed);
    pthread_mutex_destroy(&jobs->lock);
    jobs->state = PTOP_JOBS_ALONE;
}
