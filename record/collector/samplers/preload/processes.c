#include "record/collector/samplers/preload/processes.h"

#include <stdlib.h>

#include "record/collector/procfs.h"

enum {
    SOONEST_CHECK = 4 * PTOP_NS_PER_MS,
    LATEST_CHECK = 500 * PTOP_NS_PER_MS,
    /* A child may write its fork record after its parent has ended. */
    MOURNING = 500 * PTOP_NS_PER_MS,
};

void ptop_vigil_renew(struct ptop_vigil *vigil, int64_t now) {
    *vigil = (struct ptop_vigil){now, now + SOONEST_CHECK};
}

bool ptop_vigil_is_due(struct ptop_vigil *vigil, int64_t now) {
    if (now < vigil->next_check)
        return false;
    vigil->next_check = now + PTOP_MIN((now - vigil->last_sign) / 2, LATEST_CHECK);
    return true;
}

void ptop_census_free(struct ptop_census *census) {
    free(census->residents.at);
}

static struct ptop_resident *find(const struct ptop_census *census, uint32_t image) {
    for (uint32_t i = census->residents.len; image != 0 && i-- > 0;)
        if (census->residents.at[i].image == image)
            return &census->residents.at[i];
    return NULL;
}

static void mark_ended(struct ptop_resident *resident, int64_t now) {
    resident->has_ended = true;
    resident->forgotten_at = now + MOURNING;
}

/* Of two images with one pid, the earlier was left by an exec or by the end of its process. */
static void settle_succession(struct ptop_census *census, struct ptop_resident *newcomer,
                              int64_t now) {
    for (uint32_t i = 0; i < census->residents.len; i++) {
        struct ptop_resident *other = &census->residents.at[i];
        if (other->pid != newcomer->pid)
            continue;
        struct ptop_resident *earlier = other->image < newcomer->image ? other : newcomer;
        earlier->is_replaced = true;
        mark_ended(earlier, now);
    }
}

bool ptop_census_enter(struct ptop_census *census, const struct ptop_ring_origin *thread,
                       int64_t now, struct ptop_error *err) {
    struct ptop_resident *known = find(census, thread->image);
    if (known)
        known->slots++;
    if (known || thread->image == 0)
        return true;
    struct ptop_resident resident = {.image = thread->image, .slots = 1, .forgotten_at = INT64_MAX};
    ptop_vigil_renew(&resident.vigil, now);
    if (!thread->is_foreign && thread->pid > 0) {
        resident.pid = thread->pid;
        settle_succession(census, &resident, now);
    }
    return PTOP_PUSH(&census->residents, err, resident);
}

void ptop_census_leave(struct ptop_census *census, const struct ptop_ring_origin *thread,
                       int64_t now) {
    struct ptop_resident *resident = find(census, thread->image);
    if (!resident || --resident->slots > 0)
        return;
    resident->vigil = (struct ptop_vigil){now, now};
    if (resident->pid == 0)
        mark_ended(resident, now);
}

bool ptop_census_expect(struct ptop_census *census, int32_t pid, int64_t now, int64_t until,
                        struct ptop_error *err) {
    for (uint32_t i = 0; i < census->residents.len; i++) {
        struct ptop_resident *known = &census->residents.at[i];
        if (known->pid == pid && !known->has_ended) {
            known->forgotten_at = PTOP_MAX(known->forgotten_at, until);
            return true;
        }
    }
    const struct ptop_resident resident = {.pid = pid, .forgotten_at = until, .vigil = {now, now}};
    return pid <= 0 || PTOP_PUSH(&census->residents, err, resident);
}

bool ptop_census_is_replaced(const struct ptop_census *census,
                             const struct ptop_ring_origin *thread) {
    const struct ptop_resident *resident = find(census, thread->image);
    return resident && resident->is_replaced && resident->pid == thread->pid;
}

void ptop_census_review(struct ptop_census *census, int64_t now, bool asks_all) {
    for (uint32_t i = 0; i < census->residents.len; i++) {
        struct ptop_resident *resident = &census->residents.at[i];
        if (resident->has_ended || !(asks_all || ptop_vigil_is_due(&resident->vigil, now)) ||
            !ptop_process_has_ended(resident->pid))
            continue;
        mark_ended(resident, now);
        if (resident->pid != census->root_pid)
            census->last_departure = now;
    }
}

bool ptop_census_next_ended(struct ptop_census *census, int64_t now, uint32_t *cursor,
                            uint32_t *image) {
    while (*cursor < census->residents.len) {
        struct ptop_resident *resident = &census->residents.at[*cursor];
        if (resident->slots > 0 || now < resident->forgotten_at) {
            ++*cursor;
            continue;
        }
        *image = resident->image;
        *resident = census->residents.at[--census->residents.len];
        if (*image != 0)
            return true;
    }
    return false;
}

uint32_t ptop_census_survivors(const struct ptop_census *census) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < census->residents.len; i++) {
        const struct ptop_resident *resident = &census->residents.at[i];
        count += !resident->has_ended && resident->pid != 0 && resident->pid != census->root_pid;
    }
    return count;
}
