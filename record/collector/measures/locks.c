#include "record/collector/measures/locks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>

#include "core/model/builder.h"
#include "core/model/lock_model.h"
#include "record/collector/procfs.h"

enum {
    RING_DELAY = 100 * PTOP_NS_PER_MS, /* a wait's end may stay unread in its ring for a while */
    SHORTEST_PIECE = 200 * PTOP_NS_PER_MS,
    HIGHEST_TID = 1 << 22, /* libc marks the states of a robust mutex with larger numbers */
};

#define MOST_WAITS (UINT64_C(1) << 48) /* more than this was scribbled */
#define STILL_WAITING_TYPE "LockWait"
#define POOLED_WAITS_TYPE "LockWaits"

struct ptop_open_wait {
    struct ptop_task task;
    ptop_thread_id thread;
    ptop_stack_id stack;
    int64_t start, written_until;
    int64_t gone_by; /* when its thread was found to have ended, or INT64_MAX */
    uint64_t owner_address;
    int32_t owner;
};

static struct ptop_lock_counts *counts_of(const struct ptop_lock_recorder *locks) {
    return &locks->bounds->outcome->locks;
}

static bool intern_category(struct ptop_profile *profile, const char *name, enum ptop_color color,
                            ptop_category_id *out, struct ptop_error *err) {
    struct ptop_category category = {.color = color};
    return ptop_intern_string(profile, ptop_text_of(name), &category.name, err) &&
           ptop_intern_category(profile, category, out, err);
}

static bool declare(struct ptop_lock_recorder *locks, struct ptop_error *err) {
    struct ptop_profile *profile = locks->profile;
    const struct ptop_measure measure = {.unit = PTOP_UNIT_NANOSECONDS, .kind = PTOP_SPANS};
    counts_of(locks)->are_recorded = true;
    return ptop_intern_measure(profile, PTOP_LOCK_WAIT_MEASURE, measure, &locks->wait_measure,
                               err) &&
           ptop_intern_measure(profile, PTOP_LOCK_HELD_MEASURE, measure, &locks->held_measure,
                               err) &&
           intern_category(profile, "Lock waits", PTOP_COLOR_RED, &locks->stacks.waiting, err) &&
           intern_category(profile, "Held locks", PTOP_COLOR_ORANGE, &locks->stacks.holding, err) &&
           ptop_declare_field(profile, STILL_WAITING_TYPE, "lock", "Lock", err) &&
           ptop_declare_field(profile, STILL_WAITING_TYPE, PTOP_HOLDER_FIELD, "Held by thread",
                              err) &&
           ptop_declare_field(profile, POOLED_WAITS_TYPE, PTOP_POOLED_COUNT_FIELD, "Waits", err);
}

bool ptop_lock_recorder_open(struct ptop_lock_recorder *out, struct ptop_profile *profile,
                             struct ptop_unwinder *unwinder, struct ptop_bounds *bounds,
                             bool is_wanted, struct ptop_error *err) {
    *out = (struct ptop_lock_recorder){
        .profile = profile, .bounds = bounds, .stacks = {.profile = profile, .unwinder = unwinder}};
    return !is_wanted || declare(out, err);
}

void ptop_lock_recorder_free(struct ptop_lock_recorder *locks) {
    ptop_lock_stacks_free(&locks->stacks);
    free(locks->open.at);
    ptop_map_free(&locks->open_of_thread);
    ptop_buffer_free(&locks->payload);
}

static bool add_span(struct ptop_lock_recorder *locks, ptop_thread_id thread,
                     ptop_measure_id measure, ptop_stack_id stack, struct ptop_range time,
                     struct ptop_error *err) {
    time.end = PTOP_MIN(time.end, locks->bounds->closing_time);
    const struct ptop_span span = {
        .start = time.start, .duration = ptop_range_length(time), .stack = stack};
    struct ptop_series *series;
    if (measure.i == locks->wait_measure.i)
        counts_of(locks)->time += (double)span.duration;
    return ptop_intern_series(locks->profile, thread, measure, &series, err) &&
           ptop_series_add_span(series, &span, err);
}

/* With the payload of a lock marker. */
static bool add_marker(struct ptop_lock_recorder *locks, ptop_thread_id thread, const char *name,
                       struct ptop_range time, struct ptop_error *err) {
    struct ptop_profile *profile = locks->profile;
    struct ptop_marker marker = {
        .time = time, .category = locks->stacks.waiting, .kind = PTOP_MARKER_INTERVAL};
    return ptop_intern_string(profile, ptop_text_of(name), &marker.name, err) &&
           ptop_add_payload(profile, ptop_buffer_text(&locks->payload), &marker.payload, err) &&
           PTOP_PUSH(&profile->threads.at[thread.i].markers, err, marker);
}

static bool add_piece(struct ptop_lock_recorder *locks, struct ptop_open_wait *wait, int64_t until,
                      bool goes_on, struct ptop_error *err) {
    until = PTOP_MIN(until, locks->bounds->closing_time);
    const struct ptop_range time = {wait->written_until, PTOP_MAX(wait->written_until, until)};
    wait->written_until = time.end;
    TRY(add_span(locks, wait->thread, locks->wait_measure, wait->stack, time, err));
    if (!goes_on)
        return true;
    const struct ptop_profile *profile = locks->profile;
    const char *lock = ptop_function_name(profile, ptop_stack_function(profile, wait->stack));
    struct ptop_buffer *json = &locks->payload;
    json->len = 0;
    TRY(ptop_buffer_printf(json, err, "{\"type\":\"" STILL_WAITING_TYPE "\",\"lock\":") &&
        ptop_buffer_append_json(json, ptop_text_of(lock), err));
    TRY(wait->owner <= 0 || wait->owner > HIGHEST_TID ||
        ptop_buffer_printf(json, err, ",\"" PTOP_HOLDER_FIELD "\":\"%" PRId32 "\"", wait->owner));
    return ptop_buffer_append(json, ptop_text_of("}"), err) &&
           add_marker(locks, wait->thread, PTOP_STILL_WAITING_MARKER, time, err);
}

static struct ptop_open_wait *open_wait_of(struct ptop_lock_recorder *locks,
                                           ptop_thread_id thread) {
    const uint32_t row = ptop_map_get(&locks->open_of_thread, thread.i);
    return row ? &locks->open.at[row - 1] : NULL;
}

static bool index_wait(struct ptop_lock_recorder *locks, const struct ptop_open_wait *wait,
                       struct ptop_error *err) {
    uint32_t *row = ptop_map_slot(&locks->open_of_thread, wait->thread.i, err);
    TRY(row);
    *row = (uint32_t)(wait - locks->open.at) + 1;
    return true;
}

/* The last one takes its place. */
static bool forget(struct ptop_lock_recorder *locks, struct ptop_open_wait *wait,
                   struct ptop_error *err) {
    const struct ptop_open_wait *last = &locks->open.at[--locks->open.len];
    ptop_map_remove(&locks->open_of_thread, wait->thread.i);
    *wait = *last;
    return wait == last || index_wait(locks, wait, err);
}

static bool abandon(struct ptop_lock_recorder *locks, struct ptop_open_wait *wait, int64_t time,
                    struct ptop_error *err) {
    time = PTOP_MIN(PTOP_MIN(time, wait->gone_by), locks->bounds->closing_time);
    const bool is_written = wait->written_until > wait->start && wait->written_until >= time;
    counts_of(locks)->unfinished++;
    return (is_written || add_piece(locks, wait, time, true, err)) && forget(locks, wait, err);
}

static bool begin_wait(struct ptop_lock_recorder *locks, const struct ptop_open_wait *wait,
                       struct ptop_error *err) {
    /* A signal handler has jumped out of the earlier wait, or is itself about to wait. */
    struct ptop_open_wait *earlier = open_wait_of(locks, wait->thread);
    TRY(!earlier || abandon(locks, earlier, wait->start, err));
    counts_of(locks)->waits++;
    return PTOP_PUSH(&locks->open, err, *wait) &&
           index_wait(locks, &locks->open.at[locks->open.len - 1], err);
}

static bool end_wait(struct ptop_lock_recorder *locks, ptop_thread_id thread,
                     const struct ptop_lock_record *record, struct ptop_error *err) {
    struct ptop_open_wait *wait = open_wait_of(locks, thread);
    if (!wait || wait->start != record->start) {
        /* The program has taken this one off its own count. */
        locks->heard_waits -= record->event == PTOP_LOCK_WAIT_REFUSED && locks->heard_waits > 0;
        return true;
    }
    if (record->event == PTOP_LOCK_WAIT_REFUSED && wait->written_until == wait->start) {
        counts_of(locks)->waits--;
        locks->heard_waits--;
        return forget(locks, wait, err);
    }
    return add_piece(locks, wait, record->end, false, err) && forget(locks, wait, err);
}

static bool add_waits(struct ptop_lock_recorder *locks, ptop_thread_id thread, ptop_stack_id stack,
                      const struct ptop_lock_record *record, struct ptop_error *err) {
    const struct ptop_range time = {record->start, record->end};
    counts_of(locks)->waits += record->count;
    TRY(add_span(locks, thread, locks->wait_measure, stack, time, err));
    if (record->count == 1)
        return true;
    counts_of(locks)->pooled += record->count;
    locks->payload.len = 0;
    return ptop_buffer_printf(&locks->payload, err,
                              "{\"type\":\"" POOLED_WAITS_TYPE "\",\"" PTOP_POOLED_COUNT_FIELD
                              "\":%" PRIu32 "}",
                              record->count) &&
           add_marker(locks, thread, PTOP_POOLED_WAITS_MARKER, time, err);
}

bool ptop_lock_recorder_enter(struct ptop_lock_recorder *locks, const struct ptop_task *task,
                              ptop_thread_id thread, const struct ptop_record *record,
                              struct ptop_error *err) {
    const struct ptop_lock_record *told = (const void *)record;
    if (record->size < sizeof *told || told->event > PTOP_LOCK_WAIT_REFUSED ||
        told->call >= PTOP_LOCK_CALL_COUNT || told->taking_call >= PTOP_LOCK_CALL_COUNT ||
        told->count == 0 || told->start < 0 || told->end < told->start) {
        locks->damaged++;
        return true;
    }
    TRY(counts_of(locks)->are_recorded || declare(locks, err));
    if (told->event >= PTOP_LOCK_WAIT_ENDS)
        return end_wait(locks, thread, told, err);
    locks->heard_waits += told->event == PTOP_LOCK_HELD ? 0 : told->count;
    if (!ptop_bounds_admit(locks->bounds, told->start))
        return true;
    struct ptop_lock_stack found;
    TRY(ptop_lock_stack(&locks->stacks, ptop_image_of(task), told, &found, err));
    locks->damaged += found.verdict == PTOP_LOCK_DAMAGED;
    if (found.verdict != PTOP_LOCK_SOUND)
        return true;
    const ptop_stack_id stack = found.stack;
    if (told->event == PTOP_LOCK_WAITED)
        return add_waits(locks, thread, stack, told, err);
    if (told->event == PTOP_LOCK_HELD)
        return add_span(locks, thread, locks->held_measure, stack,
                        (struct ptop_range){told->start, told->end}, err);
    const struct ptop_open_wait wait = {
        *task,      thread, stack, told->start, told->start, INT64_MAX, told->owner_address,
        told->owner};
    return begin_wait(locks, &wait, err);
}

/* The lock's holder may have changed since the wait began. If the process's memory cannot be
 * read, the first holder is kept. */
static void ask_for_owner(struct ptop_open_wait *wait) {
    int32_t owner;
    const struct iovec local = {&owner, sizeof owner},
                       remote = {(void *)(uintptr_t)wait->owner_address, sizeof owner};
    if (wait->owner_address &&
        process_vm_readv(wait->task.tid, &local, 1, &remote, 1, 0) == sizeof owner)
        wait->owner = owner;
}

/* A thread's name arrives with its samples, and a thread that only waits has no samples. */
static bool ask_for_name(struct ptop_profile *profile, const struct ptop_open_wait *wait,
                         struct ptop_error *err) {
    char file[32];
    snprintf(file, sizeof file, "task/%" PRId32 "/comm", wait->task.tid);
    struct ptop_buffer line = {0};
    const bool ok = !ptop_process_read(wait->task.pid, file, &line) || line.len <= 1 ||
                    ptop_intern_string(profile, (struct ptop_text){line.at, line.len - 1},
                                       &profile->threads.at[wait->thread.i].name, err);
    ptop_buffer_free(&line);
    return ok;
}

bool ptop_lock_recorder_catch_up(struct ptop_lock_recorder *locks, int64_t time,
                                 struct ptop_error *err) {
    const int64_t until = PTOP_MIN(time - RING_DELAY, locks->bounds->closing_time);
    for (uint32_t i = 0; i < locks->open.len; i++) {
        struct ptop_open_wait *wait = &locks->open.at[i];
        if (wait->gone_by != INT64_MAX || until - SHORTEST_PIECE < wait->written_until)
            continue;
        if (!wait->task.is_foreign) {
            if (ptop_thread_has_ended(wait->task.pid, wait->task.tid)) {
                wait->gone_by = time;
                continue;
            }
            ask_for_owner(wait);
            TRY(wait->written_until > wait->start || ask_for_name(locks->profile, wait, err));
        }
        TRY(add_piece(locks, wait, until, true, err));
    }
    return true;
}

bool ptop_lock_recorder_end_image(struct ptop_lock_recorder *locks, uint32_t image, int64_t time,
                                  struct ptop_error *err) {
    for (uint32_t i = locks->open.len; i-- > 0;)
        TRY(locks->open.at[i].task.image != image || abandon(locks, &locks->open.at[i], time, err));
    return true;
}

bool ptop_lock_recorder_close(struct ptop_lock_recorder *locks, int64_t time, uint64_t begun_waits,
                              struct ptop_error *err) {
    struct ptop_lock_counts *counts = counts_of(locks);
    while (locks->open.len)
        TRY(abandon(locks, &locks->open.at[locks->open.len - 1], time, err));
    locks->bounds->outcome->counts.damaged += locks->damaged;
    if (begun_waits > locks->heard_waits && begun_waits <= MOST_WAITS)
        counts->dropped = begun_waits - locks->heard_waits;
    TRY(counts->pooled == 0 ||
        ptop_add_warning(locks->profile, err,
                         "%" PRIu64 " short lock waits came too fast to record one by one: their "
                         "time is exact, but their locks and stacks are sampled",
                         counts->pooled));
    return counts->dropped == 0 ||
           ptop_add_warning(locks->profile, err, "%" PRIu64 " of the lock waits %s dropped",
                            counts->dropped, counts->dropped == 1 ? "was" : "were");
}
