/* record/collector/samplers/preload/processes.h: the images of a recording, and which of their
 * processes live. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_PRELOAD_PROCESSES_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_PRELOAD_PROCESSES_H

#include "record/collector/queue.h"

/* When to check whether a thread or process has ended: soon after it was last active, and then
 * with exponential backoff. */
struct ptop_backoff {
    int64_t last_sign, next_check;
};

void ptop_backoff_renew(struct ptop_backoff *backoff, int64_t now);
bool ptop_backoff_is_due(struct ptop_backoff *backoff, int64_t now);

struct ptop_tracked_process {
    uint32_t image; /* 0 for a process that is only expected */
    int32_t pid;    /* 0 for a foreign one */
    uint32_t slots;
    bool is_replaced, has_ended;
    int64_t forgotten_at; /* once it has no slots */
    struct ptop_backoff backoff;
};

/* A zeroed one is empty. */
struct ptop_processes {
    PTOP_ARRAY(struct ptop_tracked_process) tracked;
    int32_t root_pid;
    int64_t last_departure; /* when a process other than the root was last found to have ended */
};

void ptop_processes_free(struct ptop_processes *processes);

/* A thread took a slot, or gave it up. */
bool ptop_processes_enter(struct ptop_processes *processes, const struct ptop_task *thread,
                          int64_t now, struct ptop_error *err);
void ptop_processes_leave(struct ptop_processes *processes, const struct ptop_task *thread,
                          int64_t now);
/* Counts a process that has no slot under this pid, until it ends or the time has come. */
bool ptop_processes_expect(struct ptop_processes *processes, int32_t pid, int64_t now,
                           int64_t until, struct ptop_error *err);

/* Whether its pid has gone on to a later image, so that the thread cannot exist any more. */
bool ptop_processes_is_replaced(const struct ptop_processes *processes,
                                const struct ptop_task *thread);

/* Looks for ended processes: among all, or among those that are due. */
void ptop_processes_review(struct ptop_processes *processes, int64_t now, bool asks_all);
/* Removes an image that ended a while ago. Start with *cursor at 0. */
bool ptop_processes_next_ended(struct ptop_processes *processes, int64_t now, uint32_t *cursor,
                               uint32_t *image);
/* The living processes other than the root, as of the last review. */
uint32_t ptop_processes_survivors(const struct ptop_processes *processes);

#endif
