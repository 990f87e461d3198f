/* record/top/worker.h: a job that runs in a forked copy of ptop. It cannot hold up or crash its
 * parent, and all its memory is returned when it ends. Fork only while there is one thread. */
#ifndef PTOP_RECORD_TOP_WORKER_H
#define PTOP_RECORD_TOP_WORKER_H

#include <sys/types.h>

#include "core/base/text.h"

enum { PTOP_LARGEST_MESSAGE = 4096 };

/* Zeroed while there is none. */
struct ptop_worker {
    pid_t pid;
    int socket; /* polls as readable when there is news; -1 once the job has ended or was stopped */
    bool has_failed;
    struct ptop_error failure;
};

/* `socket` is for ptop_worker_send, and polls as readable once the job should stop. */
typedef bool ptop_job(int socket, const void *argument, struct ptop_error *err);

/* The job has no terminal, and none of the parent's descriptors but `shared`, which may be -1. It
 * gets SIGTERM if the parent dies. */
bool ptop_worker_start(struct ptop_worker *out, ptop_job *job, const void *argument, int shared,
                       struct ptop_error *err);

/* For the job. False if the parent has left, or has not read for long and `waits` is false. */
bool ptop_worker_send(int socket, struct ptop_text message, bool waits);

/* Never waits. Returns the size of the next message, or 0 if there is none. */
size_t ptop_worker_receive(struct ptop_worker *worker, char out[static PTOP_LARGEST_MESSAGE]);

static inline bool ptop_worker_is_running(const struct ptop_worker *worker) {
    return worker->pid != 0 && worker->socket >= 0;
}

/* Asks the job to stop. */
void ptop_worker_stop(struct ptop_worker *worker);
/* Whether the process is gone, in which case `pid` is 0 again. */
bool ptop_worker_reap(struct ptop_worker *worker);
/* Stops it and waits, but kills it at the deadline. */
void ptop_worker_finish(struct ptop_worker *worker, int64_t deadline);

#endif
