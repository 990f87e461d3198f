#include "record/top/probes.h"

#include <math.h>

#include "record/collector/samplers/perf_probe.h"
#include "record/collector/system.h"
#include "record/launch/refusal.h"

#define BUSY_CPU 0.025
#define STARTS_A_SECOND 0.5
#define SECONDS(count) ((count) * (int64_t)PTOP_NS_PER_S)
#define KEPT_WHILE_IDLE SECONDS(30)
#define RETRY_AFTER SECONDS(30)
#define SHORTEST_TURN SECONDS(5)
#define STALE_AFTER SECONDS(4)

void ptop_probes_init(struct ptop_probes *out, struct ptop_probe_options options) {
    struct ptop_perf_probe perf = ptop_probe_perf();
    ptop_close(&perf.event);
    *out = (struct ptop_probes){options, .starts_left = PTOP_MOST_PROBES};
    out->has_perf =
        !perf.refusal ||
        ptop_fail_as_refused((struct ptop_refusal){.perf = perf.refusal}, &out->refusal);
}

static void count_as_own(const struct ptop_process_table *table, pid_t worker) {
    struct ptop_live_process *own = ptop_process_with_pid(table, getpid()),
                             *probe = ptop_process_with_pid(table, worker);
    if (!own || !probe)
        return;
    probe->is_probe = true;
    own->cpu += probe->cpu;
    own->stat.resident_bytes += probe->stat.resident_bytes;
}

static void vacate(struct ptop_probe_slot *slot) {
    ptop_worker_stop(&slot->worker);
    slot->target.pid = 0;
}

static void start(struct ptop_probes *probes, struct ptop_probe_slot *slot) {
    probes->options.pid = slot->target.pid;
    probes->starts_left--;
    slot->started_at = probes->updated_at;
    struct ptop_error err;
    if (!ptop_worker_start(&slot->worker, ptop_probe_job, &probes->options, -1, &err))
        slot->worker = (struct ptop_worker){.has_failed = true, .failure = err};
}

static bool is_busy(const struct ptop_live_process *process) {
    return process->cpu >= BUSY_CPU;
}

static void tend(struct ptop_probes *probes, struct ptop_probe_slot *slot,
                 const struct ptop_process_table *table) {
    const int64_t now = probes->updated_at;
    char message[PTOP_LARGEST_MESSAGE];
    while (ptop_worker_receive(&slot->worker, message) == sizeof slot->hot)
        memcpy(&slot->hot, message, sizeof slot->hot);
    count_as_own(table, slot->worker.pid);
    const bool has_ended = ptop_worker_reap(&slot->worker);

    struct ptop_live_process *process = ptop_process_with_id(table, slot->target);
    if (process && is_busy(process))
        slot->busy_at = now;
    if (!process || process->barrier || now - slot->busy_at > KEPT_WHILE_IDLE) {
        vacate(slot);
        return;
    }
    const bool may_retry = !slot->worker.has_failed || now - slot->started_at >= RETRY_AFTER;
    if (has_ended && may_retry && is_busy(process) && probes->starts_left >= 1)
        start(probes, slot);
    process->is_probed = true;
    if (slot->worker.has_failed) {
        process->barrier = PTOP_BARRIER_PROBE_FAILED;
        process->failure = &slot->worker.failure;
    } else if (process->cpu > 0 && slot->hot.time != 0 && now - slot->hot.time < STALE_AFTER) {
        process->hot = &slot->hot;
    }
}

/* One that has only just started may well end before its symbols are read. */
static bool wants_probe(const struct ptop_live_process *process) {
    return is_busy(process) && !process->barrier && !process->is_probed && !process->is_probe &&
           !process->is_new;
}

static struct ptop_live_process *next_candidate(const struct ptop_process_table *table,
                                                const struct ptop_live_process *favourite) {
    struct ptop_live_process *best = NULL;
    for (uint32_t i = 0; i < table->rows.len; i++) {
        struct ptop_live_process *process = &table->rows.at[i];
        if (wants_probe(process) &&
            (!best || process == favourite || (best != favourite && process->cpu > best->cpu)))
            best = process;
    }
    return best;
}

static struct ptop_probe_slot *free_slot(struct ptop_probes *probes) {
    for (size_t i = 0; i < PTOP_MOST_PROBES; i++)
        if (probes->slots[i].target.pid == 0 && probes->slots[i].worker.pid == 0)
            return &probes->slots[i];
    return NULL;
}

/* Processes that are about as busy must not take turns. The slot is free by the next update. */
static void make_room(struct ptop_probes *probes, const struct ptop_process_table *table,
                      const struct ptop_live_process *candidate,
                      const struct ptop_live_process *favourite) {
    struct ptop_probe_slot *weakest = NULL;
    double least = candidate == favourite ? HUGE_VAL : candidate->cpu / 2;
    for (size_t i = 0; i < PTOP_MOST_PROBES; i++) {
        struct ptop_probe_slot *slot = &probes->slots[i];
        const struct ptop_live_process *process = ptop_process_with_id(table, slot->target);
        if (!process)
            return;
        if (process != favourite && process->cpu < least &&
            probes->updated_at - slot->started_at >= SHORTEST_TURN) {
            weakest = slot;
            least = process->cpu;
        }
    }
    if (weakest)
        vacate(weakest);
}

static void start_wanted(struct ptop_probes *probes, const struct ptop_process_table *table,
                         const struct ptop_live_process *favourite) {
    struct ptop_live_process *process;
    while (probes->starts_left >= 1 && (process = next_candidate(table, favourite))) {
        struct ptop_probe_slot *slot = free_slot(probes);
        if (!slot) {
            make_room(probes, table, process, favourite);
            return;
        }
        *slot = (struct ptop_probe_slot){process->id, .busy_at = probes->updated_at};
        process->is_probed = true;
        start(probes, slot);
    }
}

void ptop_probes_update(struct ptop_probes *probes, struct ptop_process_table *table,
                        struct ptop_process_id favourite) {
    const double seconds = (double)(table->updated_at - probes->updated_at) / PTOP_NS_PER_S;
    probes->starts_left = fmin(probes->starts_left + STARTS_A_SECOND * seconds, PTOP_MOST_PROBES);
    probes->updated_at = table->updated_at;
    for (size_t i = 0; i < PTOP_MOST_PROBES; i++)
        tend(probes, &probes->slots[i], table);
    if (probes->has_perf)
        start_wanted(probes, table, ptop_process_with_id(table, favourite));
    for (uint32_t i = 0; i < table->rows.len; i++) {
        struct ptop_live_process *process = &table->rows.at[i];
        if (!probes->has_perf && !process->barrier)
            process->barrier = PTOP_BARRIER_NO_PERF;
        else if (wants_probe(process))
            process->barrier = PTOP_BARRIER_NO_PROBE_FREE;
    }
}

void ptop_probes_stop(struct ptop_probes *probes) {
    const int64_t deadline = ptop_now() + SECONDS(1) / 4;
    for (size_t i = 0; i < PTOP_MOST_PROBES; i++)
        vacate(&probes->slots[i]);
    for (size_t i = 0; i < PTOP_MOST_PROBES; i++)
        ptop_worker_finish(&probes->slots[i].worker, deadline);
    probes->starts_left = PTOP_MOST_PROBES;
}
