#include "record/collector/samplers/blocked.h"

#include <stdlib.h>
#include <sys/uio.h>

#include "record/collector/system.h"

enum {
    SHORTEST_INTERVAL = 2 * PTOP_NS_PER_MS,
    /* With many threads they take turns, so that the rings are still drained in time. */
    LONGEST_ROUND = 400 * PTOP_NS_PER_US,
};

int64_t ptop_blocked_sampler_interval(const struct ptop_record_options *options) {
    return PTOP_MAX(SHORTEST_INTERVAL, PTOP_NS_PER_S / options->frequency);
}

/* The counts change whenever the thread gets a processor. Empty where the kernel keeps none. */
static struct ptop_proc_line read_counts(const struct ptop_ring_origin *thread) {
    struct ptop_proc_line counts;
    if (ptop_thread_read_line(thread->pid, thread->tid, "schedstat", &counts) &&
        strcmp(counts.text, "0 0 0\n") == 0)
        counts.text[0] = '\0';
    return counts;
}

/* The line ends in sp and pc, unless it says "running". A thread that is ending shows zeros. */
static bool parse_place(const struct ptop_proc_line *line, uint64_t registers[]) {
    const char *pc = strrchr(line->text, ' ');
    const char *sp = pc ? memrchr(line->text, ' ', (size_t)(pc - line->text)) : NULL;
    if (!sp)
        return false;
    registers[PTOP_REGISTER_SP] = strtoull(sp, NULL, 16);
    registers[PTOP_REGISTER_PC] = strtoull(pc, NULL, 16);
    return registers[PTOP_REGISTER_SP] != 0;
}

static uint32_t stack_bytes_above(const struct ptop_slot *slot, uint64_t sp) {
    const uint64_t low = slot->stack_low, high = slot->stack_high;
    return sp >= low && sp < high ? (uint32_t)PTOP_MIN(high - sp, PTOP_MOST_STACK_BYTES)
                                  : PTOP_UNKNOWN_STACK_BYTES;
}

/* The sample has its registers, and room for `stack_bytes`. Sets errno when it fails. */
static bool copy_stack(const struct ptop_ring_origin *thread, const struct ptop_slot *slot,
                       struct ptop_sample_record *sample) {
    sample->stack_address = sample->registers[PTOP_REGISTER_SP];
    const struct iovec local[] = {{&sample->epoch, sizeof sample->epoch},
                                  {sample + 1, sample->stack_bytes}};
    const struct iovec remote[] = {{(void *)(uintptr_t)slot->epoch_address, sizeof sample->epoch},
                                   {(void *)(uintptr_t)sample->stack_address, sample->stack_bytes}};
    const ssize_t got = process_vm_readv(thread->tid, local, 2, remote, 2, 0);
    if (got < (ssize_t)sizeof sample->epoch)
        return false;
    sample->stack_bytes = (uint32_t)((size_t)got - sizeof sample->epoch) / 8 * 8;
    sample->record =
        (struct ptop_record){PTOP_RECORD_SAMPLE, (uint32_t)sizeof *sample + sample->stack_bytes};
    return true;
}

static bool has_stayed(const struct ptop_ring_origin *thread, const struct ptop_proc_line *counts,
                       const struct ptop_proc_line *place) {
    struct ptop_proc_line again;
    if (counts->text[0])
        return strcmp(read_counts(thread).text, counts->text) == 0;
    return ptop_thread_read_line(thread->pid, thread->tid, "syscall", &again) &&
           strcmp(again.text, place->text) == 0;
}

static enum ptop_observation_kind after_failure(void) {
    return errno == EPERM || errno == EACCES || errno == ENOSYS ? PTOP_OBSERVATION_REFUSED
                                                                : PTOP_OBSERVATION_RUNNING;
}

/* Appends a sample if the thread is waiting somewhere new. */
static bool observe(struct ptop_watched_thread *watched, const struct ptop_ring_origin *thread,
                    const struct ptop_slot *slot, struct ptop_buffer *out,
                    enum ptop_observation_kind *kind, struct ptop_error *err) {
    const struct ptop_proc_line counts = read_counts(thread);
    *kind = PTOP_OBSERVATION_UNMOVED;
    if (counts.text[0] && strcmp(counts.text, watched->parked_at.text) == 0)
        return true;
    watched->parked_at.text[0] = '\0';

    struct ptop_proc_line place;
    struct ptop_sample_record head = {.time = watched->last_seen};
    errno = 0;
    if (!ptop_thread_read_line(thread->pid, thread->tid, "syscall", &place) ||
        !parse_place(&place, head.registers)) {
        *kind = after_failure();
        return true;
    }
    head.stack_bytes = stack_bytes_above(slot, head.registers[PTOP_REGISTER_SP]);
    TRY(ptop_buffer_reserve(out, sizeof head + head.stack_bytes, err));
    struct ptop_sample_record *sample = memcpy(out->at + out->len, &head, sizeof head);
    *kind = !copy_stack(thread, slot, sample)     ? after_failure()
            : has_stayed(thread, &counts, &place) ? PTOP_OBSERVATION_WAITING
                                                  : PTOP_OBSERVATION_RUNNING;
    if (*kind == PTOP_OBSERVATION_WAITING) {
        out->len += sample->record.size;
        watched->parked_at = counts;
    }
    return true;
}

static bool look_at(struct ptop_watched_thread *watched, const struct ptop_drain *drain,
                    const struct ptop_ring_origin *thread, int64_t now, struct ptop_buffer *out,
                    struct ptop_error *err) {
    const bool is_new = watched->image != thread->image || watched->tid != thread->tid;
    if (is_new)
        *watched = (struct ptop_watched_thread){thread->image, thread->tid, .last_seen = now};
    if (watched->is_refused)
        return true;
    struct {
        struct ptop_entry entry;
        struct ptop_observation observation;
    } head = {{PTOP_ENTRY_OBSERVATION, 0, *thread},
              {PTOP_OBSERVATION_REFUSED, now, now - watched->last_seen}};
    watched->last_seen = now;
    const size_t start = out->len;
    TRY(ptop_buffer_append(out, (struct ptop_text){(const char *)&head, sizeof head}, err));
    TRY(thread->is_foreign || (is_new && !ptop_proc_is_ours()) ||
        observe(watched, thread, &drain->shared->arena->slots[thread->slot], out,
                &head.observation.kind, err));
    watched->is_refused = head.observation.kind == PTOP_OBSERVATION_REFUSED;
    head.entry.bytes = (uint32_t)(out->len - start - sizeof head.entry);
    memcpy(out->at + start, &head, sizeof head);
    return true;
}

static bool is_sampled_thread(const struct ptop_drain *drain, uint32_t slot) {
    const struct ptop_known_slot *known_slot = &drain->known_slots[slot];
    return known_slot->is_known && drain->shared->arena->slots[slot].epoch_address != 0 &&
           !ptop_processes_is_replaced(&drain->processes, &known_slot->origin);
}

static bool look_around(struct ptop_blocked_sampler *blocked, const struct ptop_drain *drain,
                        int64_t start, struct ptop_buffer *out, struct ptop_error *err) {
    while (blocked->threads.len < drain->slots_used)
        TRY(PTOP_PUSH(&blocked->threads, err, (struct ptop_watched_thread){0}));
    int64_t now = start;
    for (uint32_t i = 0; i < drain->slots_used && now - start < LONGEST_ROUND; i++) {
        const uint32_t slot = blocked->next_slot % drain->slots_used;
        blocked->next_slot = slot + 1;
        if (is_sampled_thread(drain, slot)) {
            TRY(look_at(&blocked->threads.at[slot], drain, &drain->known_slots[slot].origin, now,
                        out, err));
            now = ptop_now();
        }
    }
    return true;
}

bool ptop_blocked_sampler_round(struct ptop_blocked_sampler *blocked,
                                const struct ptop_drain *drain, int64_t interval,
                                struct ptop_error *err) {
    const int64_t now = ptop_now();
    if (now < blocked->next_look)
        return true;
    blocked->next_look = now + interval;
    if (drain->shared->arena->state != PTOP_RECORDING_RUNNING ||
        !ptop_queue_has_room(drain->queue, false))
        return true;
    struct ptop_batch *batch;
    TRY(PTOP_NEW(batch, 1, err));
    const bool looked = look_around(blocked, drain, now, &batch->entries, err);
    if (!looked || batch->entries.len == 0) {
        ptop_buffer_free(&batch->entries);
        free(batch);
        return looked;
    }
    ptop_queue_put(drain->queue, batch, &drain->counts);
    return true;
}

void ptop_blocked_sampler_free(struct ptop_blocked_sampler *blocked) {
    free(blocked->threads.at);
}
