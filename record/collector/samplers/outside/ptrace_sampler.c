/* The outside sampler for where perf is refused. It hands threads to the tracer of tracer.h, and
 * turns what that has copied into events. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "importers/unwind/python_items.h"
#include "record/collector/samplers/outside/outside.h"
#include "record/collector/samplers/outside/tracer.h"
#include "record/collector/system.h"

enum {
    /* Each sample stops its thread for some tens of microseconds. */
    HIGHEST_FREQUENCY = 250,
    TIME_TO_LET_GO_MS = 100,
};

struct ptrace_sampler {
    struct ptop_outside_sampler outside;
    struct ptop_tracer_ring *ring;
    pid_t tracer;
    int orders;
};

static int send_order(const struct ptrace_sampler *tracing, struct ptop_tracer_order order) {
    return send(tracing->orders, &order, sizeof order, MSG_NOSIGNAL) == sizeof order ? 0 : errno;
}

static int add_thread(struct ptop_outside_sampler *sampler, int32_t pid, int32_t tid,
                      enum ptop_outside_mode mode) {
    (void)mode;
    return send_order((struct ptrace_sampler *)sampler, (struct ptop_tracer_order){pid, tid});
}

static void remove_thread(struct ptop_outside_sampler *sampler, int32_t tid, bool has_ended) {
    if (!has_ended)
        send_order((struct ptrace_sampler *)sampler, (struct ptop_tracer_order){.tid = tid});
}

static bool add_sample(struct ptrace_sampler *tracing, struct ptop_round *round,
                       const struct ptop_tracer_sample *shared, struct ptop_error *err) {
    struct ptop_tracer_sample *sample = ptop_round_allocate(round, shared->size, err);
    TRY(sample);
    memcpy(sample, shared, shared->size);
    struct ptop_task_event event = {PTOP_CPU_SAMPLE, .time = sample->time,
                                    .cpu.weight = (uint64_t)sample->weight};
    event.cpu.sample = (struct ptop_stack_sample){.registers = sample->registers,
                                                  .stack = {(const uint8_t *)(sample + 1),
                                                            sample->registers[PTOP_OWN_MACHINE->sp],
                                                            sample->stack_bytes}};
    if (!round->ignores_python)
        event.cpu.sample.python =
            ptop_python_stack_of((const uint8_t *)(sample + 1) + sample->stack_bytes,
                                 sample->size - sizeof *sample - sample->stack_bytes);
    return ptop_images_task(&tracing->outside.images, round, sample->pid, sample->tid, &event.task,
                            err) &&
           ptop_round_emit(round, &event, err);
}

static bool poll_ring(struct ptop_sampler *sampler, struct ptop_round *round,
                      struct ptop_error *err) {
    struct ptrace_sampler *tracing = (struct ptrace_sampler *)sampler;
    struct ptop_tracer_ring *ring = tracing->ring;
    for (const uint64_t head = ring->head; ring->tail < head && ptop_round_has_room(round);) {
        const uint64_t position = ring->tail % sizeof ring->bytes;
        const struct ptop_tracer_sample *sample = (const void *)(ring->bytes + position);
        uint32_t size;
        memcpy(&size, sample, sizeof size);
        TRY(size == 0 || sample->time < round->opens_at || add_sample(tracing, round, sample, err));
        ring->tail += size ? size : sizeof ring->bytes - position;
    }
    const uint64_t refused = atomic_exchange(&ring->refused_threads, 0);
    round->counts.dropped += atomic_exchange(&ring->dropped, 0);
    round->counts.missed_threads += refused;
    if (refused)
        round->counts.outside_refusal = ring->refusal;
    return true;
}

static void stop(struct ptop_sampler *sampler) {
    ptop_close(&((struct ptrace_sampler *)sampler)->orders);
}

/* A tracer that still waits for a thread is left to finish by itself. */
static void free_sampler(struct ptop_sampler *sampler) {
    struct ptrace_sampler *tracing = (struct ptrace_sampler *)sampler;
    stop(sampler);
    for (int ms = 0; tracing->tracer > 0 && ms < TIME_TO_LET_GO_MS &&
                     waitpid(tracing->tracer, NULL, WNOHANG) == 0;
         ms++)
        poll(NULL, 0, 1);
    if (tracing->ring)
        munmap(tracing->ring, sizeof *tracing->ring);
    ptop_map_free(&tracing->outside.images.image_of_pid);
    free(tracing);
}

static bool start_tracer(struct ptrace_sampler *tracing, struct ptop_error *err) {
    void *ring = mmap(NULL, sizeof *tracing->ring, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (ring == MAP_FAILED)
        return PTOP_FAIL_SYSTEM(err, "map the tracer's memory");
    tracing->ring = ring;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return PTOP_FAIL_SYSTEM(err, "create a socket");
    tracing->orders = ends[0];
    tracing->tracer = fork();
    if (tracing->tracer == 0)
        ptop_tracer_run(ends[1], ring, PTOP_NS_PER_S / tracing->outside.frequency);
    const bool forked = tracing->tracer > 0 || PTOP_FAIL_SYSTEM(err, "start a process");
    close(ends[1]);
    return forked;
}

bool ptop_ptrace_sampler_new(uint32_t frequency, struct ptop_outside_sampler **out,
                             struct ptop_error *err) {
    static const struct ptop_sampler_ops ops = {
        .poll = poll_ring, .stop = stop, .free = free_sampler};
    struct ptrace_sampler *tracing;
    TRY(PTOP_NEW(tracing, 1, err));
    tracing->outside =
        (struct ptop_outside_sampler){.sampler.ops = &ops,
                                      .method = "ptrace",
                                      .frequency = PTOP_MIN(frequency, HIGHEST_FREQUENCY),
                                      .sees_system_time = true,
                                      .add = add_thread,
                                      .remove = remove_thread};
    tracing->orders = -1;
    if (!start_tracer(tracing, err)) {
        free_sampler(&tracing->outside.sampler);
        return false;
    }
    *out = &tracing->outside;
    return true;
}
