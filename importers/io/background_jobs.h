/* importers/io/background_jobs.h: work that a reader hands to a second thread while it goes on
 * parsing. Jobs run in the order in which they were posted. One thread posts, and must not touch a
 * job's data until it has awaited the job. The second thread starts with the first job. If there is
 * no other processor, or no thread can be started, posting runs the job at once. */
#ifndef PTOP_IMPORTERS_IO_BACKGROUND_JOBS_H
#define PTOP_IMPORTERS_IO_BACKGROUND_JOBS_H

#include <pthread.h>
#include <stdint.h>

#include "core/base/error.h"

enum { PTOP_MOST_BACKGROUND_JOBS = 8 };

struct ptop_background_job {
    bool (*run)(void *subject, struct ptop_error *err);
    void *subject;
};

/* Start zeroed. */
struct ptop_background_jobs {
    enum { PTOP_JOBS_UNSTARTED, PTOP_JOBS_THREADED, PTOP_JOBS_ALONE } state;
    pthread_t worker;
    pthread_mutex_t lock;
    pthread_cond_t changed;

    /* Under the lock. */
    struct ptop_background_job ring[PTOP_MOST_BACKGROUND_JOBS];
    uint64_t posted, done;
    bool stopping, failed;
    struct ptop_error error; /* the first; later jobs are dropped */
};

/* Waits while the ring is full. A job's failure is reported when it is awaited. */
void ptop_background_jobs_post(struct ptop_background_jobs *jobs, struct ptop_background_job job);
/* Waits until at most `pending` are left. False if any has failed; that was earlier in the input
 * than a fault that the caller has found since, so it replaces *err. */
bool ptop_background_jobs_await(struct ptop_background_jobs *jobs, uint32_t pending,
                                struct ptop_error *err);
/* Runs what is left, and ends the thread. */
void ptop_background_jobs_close(struct ptop_background_jobs *jobs);

#endif
