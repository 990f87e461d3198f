#include "record/collector/samplers/preload/processes.h"

#include <stdlib.h>

#include "record/collector/procfs.h"

enum {
    SOONEST_CHECK = 4 * PTOP_NS_PER_MS,
    LATEST_CHECK = 500 * PTOP_NS_PER_MS,
    /* A child may write its fork record after its parent has ended. */
    GRACE_PERIOD = 500 * PTOP_NS_PER_MS,
};

void ptop_backoff_renew(struct ptop_backoff *backoff, int64_t now) {
    *backoff = (struct ptop_backoff){now, now + SOONEST_CHECK};
}

bool ptop_backoff_is_due(struct ptop_backoff *backoff, int64_t now) {
    if (now < backoff->next_check)
        return false;
    backoff->next_check = now + PTOP_MIN((now - backoff->last_sign) / 2, LATEST_CHECK);
    return true;
}

void ptop_processes_free(struct ptop_processes *processes) {
    free(processes->tracked.at);
}

static struct ptop_tracked_process *find(const struct ptop_processes *processes, uint32_t image) {
    for (uint32_t i = processes->tracked.len; image != 0 && i-- > 0;)
        if (processes->tracked.at[i].image == image)
            return &processes->tracked.at[i];
    return NULL;
}

static void mark_ended(struct ptop_tracked_process *tracked, int64_t now) {
    tracked->has_ended = true;
    tracked->forgotten_at = now + GRACE_PERIOD;
}

/* If two images have the same pid, the earlier one ended by an exec or an exit. */
static void replace_earlier_image(struct ptop_processes *processes,
                                  struct ptop_tracked_process *newcomer, int64_t now) {
    for (uint32_t i = 0; i < processes->tracked.len; i++) {
        struct ptop_tracked_process *other = &processes->tracked.at[i];
        if (other->pid != newcomer->pid)
            continue;
        struct ptop_tracked_process *earlier = other->image < newcomer->image ? other : newcomer;
        earlier->is_replaced = true;
        mark_ended(earlier, now);
    }
}

bool ptop_processes_enter(struct ptop_processes *processes, const struct ptop_task *thread,
                          int64_t now, struct ptop_error *err) {
    struct ptop_tracked_process *known = find(processes, thread->image);
    if (known)
        known->slots++;
    if (known || thread->image == 0)
        return true;
    struct ptop_tracked_process tracked = {
        .image = thread->image, .slots = 1, .forgotten_at = INT64_MAX};
    ptop_backoff_renew(&tracked.backoff, now);
    if (!thread->is_foreign && thread->pid > 0) {
        tracked.pid = thread->pid;
        replace_earlier_image(processes, &tracked, now);
    }
    return PTOP_PUSH(&processes->tracked, err, tracked);
}

void ptop_processes_leave(struct ptop_processes *processes, const struct ptop_task *thread,
                          int64_t now) {
    struct ptop_tracked_process *tracked = find(processes, thread->image);
    if (!tracked || --tracked->slots > 0)
        return;
    tracked->backoff = (struct ptop_backoff){now, now};
    if (tracked->pid == 0)
        mark_ended(tracked, now);
}

bool ptop_processes_expect(struct ptop_processes *processes, int32_t pid, int64_t now,
                           int64_t until, struct ptop_error *err) {
    for (uint32_t i = 0; i < processes->tracked.len; i++) {
        struct ptop_tracked_process *known = &processes->tracked.at[i];
        if (known->pid == pid && !known->has_ended) {
            known->forgotten_at = PTOP_MAX(known->forgotten_at, until);
            return true;
        }
    }
    const struct ptop_tracked_process tracked = {
        .pid = pid, .forgotten_at = until, .backoff = {now, now}};
    return pid <= 0 || PTOP_PUSH(&processes->tracked, err, tracked);
}

bool ptop_processes_is_replaced(const struct ptop_processes *processes,
                                const struct ptop_task *thread) {
    const struct ptop_tracked_process *tracked = find(processes, thread->image);
    return tracked && tracked->is_replaced && tracked->pid == thread->pid;
}

void ptop_processes_review(struct ptop_processes *processes, int64_t now, bool asks_all) {
    for (uint32_t i = 0; i < processes->tracked.len; i++) {
        struct ptop_tracked_process *tracked = &processes->tracked.at[i];
        if (tracked->has_ended || !(asks_all || ptop_backoff_is_due(&tracked->backoff, now)) ||
            !ptop_process_has_ended(tracked->pid))
            continue;
        mark_ended(tracked, now);
        if (tracked->pid != processes->root_pid)
            processes->last_departure = now;
    }
}

bool ptop_processes_next_ended(struct ptop_processes *processes, int64_t now, uint32_t *cursor,
                               uint32_t *image) {
    while (*cursor < processes->tracked.len) {
        struct ptop_tracked_process *tracked = &processes->tracked.at[*cursor];
        if (tracked->slots > 0 || now < tracked->forgotten_at) {
            ++*cursor;
            continue;
        }
        *image = tracked->image;
        *tracked = processes->tracked.at[--processes->tracked.len];
        if (*image != 0)
            return true;
    }
    return false;
}

uint32_t ptop_processes_survivors(const struct ptop_processes *processes) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < processes->tracked.len; i++) {
        const struct ptop_tracked_process *tracked = &processes->tracked.at[i];
        count += !tracked->has_ended && tracked->pid != 0 && tracked->pid != processes->root_pid;
    }
    return count;
}
