#include "record/target/preload/thread.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "record/target/gate.h"
#include "record/target/own_calls.h"
#include "record/target/preload/brevity.h"
#include "record/target/preload/machine.h"
#include "record/target/preload/session.h"
#include "record/target/preload/signals/masks.h"
#include "record/target/preload/signals/signal_stack.h"

/* Go's handlers run here too, and those that were set without libc. */
enum { SIGNAL_STACK_BYTES = 64 << 10 };
#define GUARD_BYTES ((size_t)getpagesize())

PER_THREAD struct thread this_thread;
static pthread_key_t ending_key;
static bool has_ending_key;
static size_t bytes_above_thread;       /* of a thread's stack, above libc's record of the thread */
static atomic_bool has_started_threads; /* in this process or, before a fork, in its parent */
static atomic_bool may_have_company;    /* in this process */

/* Of threads that have ended: mapping and unmapping one costs as much as the thread itself. */
enum { MOST_IDLE_STACKS = 2 };
static uint8_t *_Atomic idle_stacks[MOST_IDLE_STACKS];

static uint8_t *map_signal_stack(void) {
    for (size_t i = 0; i < MOST_IDLE_STACKS; i++) {
        uint8_t *idle = atomic_exchange(&idle_stacks[i], NULL);
        if (idle)
            return idle;
    }
    uint8_t *memory = mmap(NULL, GUARD_BYTES + SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    /* After an mlockall it would count against the program's limit. */
    munlock(memory, GUARD_BYTES + SIGNAL_STACK_BYTES);
    mprotect(memory, GUARD_BYTES, PROT_NONE);
    return memory + GUARD_BYTES;
}

static void unmap_signal_stack(uint8_t *stack) {
    if (!gate_is_closed())
        munmap(stack - GUARD_BYTES, GUARD_BYTES + SIGNAL_STACK_BYTES);
}

static void retire_signal_stack(uint8_t *stack) {
    for (size_t i = 0; stack && i < MOST_IDLE_STACKS; i++)
        stack = atomic_exchange(&idle_stacks[i], stack);
    if (stack)
        unmap_signal_stack(stack);
}

void thread_note_name(void) {
    char name[PTOP_NAME_BYTES] = "";
    if (!this_thread.ring.slot || !gate_enter())
        return;
    if (prctl(PR_GET_NAME, name) == 0)
        memcpy(this_thread.ring.slot->name, name, sizeof name);
    gate_leave();
}

/* A handler of the program's may interrupt this, and call exit. */
void *thread_begin_record(size_t bytes) {
    struct thread *self = &this_thread;
    if (!self->ring.slot || self->is_writing)
        return NULL;
    self->is_writing = true;
    atomic_signal_fence(memory_order_seq_cst);
    void *record = ring_reserve(&self->ring, bytes);
    self->is_writing = record != NULL;
    return record;
}

void thread_end_record(const struct ptop_record *record) {
    ring_commit(&this_thread.ring, record);
    atomic_signal_fence(memory_order_seq_cst);
    this_thread.is_writing = false;
}

bool thread_open_lane(struct ring *out) {
    if (!ring_open(out, session.arena))
        return false;
    struct ptop_slot *slot = out->slot;
    slot->pid = slot->tid = session.pid;
    slot->image = session.image;
    prctl(PR_GET_NAME, slot->name);
    atomic_store(&slot->flags,
                 PTOP_SLOT_LANE | (session.has_foreign_pid ? PTOP_SLOT_FOREIGN_PID : 0u));
    atomic_store(&slot->state, PTOP_SLOT_ACTIVE);
    return true;
}

enum birth { BY_EXEC, BY_FORK, BY_THREAD_CREATION };

static bool is_recording(void) {
    return atomic_load(&session.arena->state) != PTOP_RECORDING_STOPPED;
}

static void count_missed_thread(void) {
    if (is_recording())
        atomic_fetch_add(&session.arena->missed_threads, 1);
}

static bool start_sampling(enum birth birth) {
    struct thread *self = &this_thread;
    self->ring = (struct ring){0};
    self->ticks = (struct ticks){.perf_descriptor = -1};
    if (!self->signal_stack.ss_sp || !is_recording() || !ring_open(&self->ring, session.arena)) {
        count_missed_thread();
        return false;
    }
    struct ptop_slot *slot = self->ring.slot;
    slot->pid = session.pid;
    slot->tid = gettid();
    slot->image = session.image;
    slot->stack_low = self->stack.low;
    slot->stack_high = self->stack.high;
    slot->start_time = (int64_t)clock_nanoseconds(CLOCK_MONOTONIC);
    self->samples = 0;
    thread_note_name();

    sigset_t before = masks_block_all();
    if (birth != BY_THREAD_CREATION && brevity_is_expected() && session.period <= session.tick)
        ticks_start_timer_first(&self->ticks);
    else
        ticks_start(&self->ticks, birth != BY_THREAD_CREATION
                                      ? NULL
                                      : (uint8_t *)self->signal_stack.ss_sp + SIGNAL_STACK_BYTES);
    const bool has_perf = self->ticks.perf_page || self->ticks.awaits_perf;
    atomic_store(&slot->flags, (session.has_foreign_pid ? PTOP_SLOT_FOREIGN_PID : 0u) |
                                   (birth == BY_EXEC ? PTOP_SLOT_AFTER_EXEC : 0u) |
                                   (has_perf ? 0u : PTOP_SLOT_AT_TICK_RATE) |
                                   (has_perf || self->ticks.has_timer ? 0u : PTOP_SLOT_UNSAMPLED));
    atomic_store(&slot->state, PTOP_SLOT_ACTIVE);
    signal_stack_install(&self->signal_stack);
    masks_adopt_thread(&before);
    masks_restore(&before);
    return true;
}

void thread_pause_ticks(void) {
    if (this_thread.ring.slot && session_is_ours()) {
        ticks_stop(&this_thread.ticks);
        this_thread.ticks.is_paused = true;
    }
}

/* For starting ticks. A lone thread needs none, and must stay alone for calls such as unshare. */
static void *spare_stack(void) {
    /* A handler may be running at the top of the signal stack, so the bottom is what is spare. */
    enum { SPARE_BYTES = 16 << 10 };
    return may_have_company ? (uint8_t *)this_thread.signal_stack.ss_sp + SPARE_BYTES : NULL;
}

void thread_after_tick(const siginfo_t *info) {
    struct thread *self = &this_thread;
    if (!self->ring.slot || self->is_writing || !ticks_first_period_is_over(&self->ticks, info))
        return;
    ticks_begin_whole_periods(&self->ticks, spare_stack());
    if (!self->ticks.perf_page)
        atomic_fetch_or(&self->ring.slot->flags, PTOP_SLOT_AT_TICK_RATE);
}

bool thread_resume_ticks(void) {
    struct thread *self = &this_thread;
    if (!self->ticks.is_paused || !session_is_ours())
        return false;
    self->ticks.is_paused = false;
    if (self->ring.slot && is_recording())
        ticks_start(&self->ticks, spare_stack());
    return true;
}

static void end_thread(void *unused) {
    (void)unused;
    struct thread *self = &this_thread;
    const int saved_errno = errno;
    /* Under a seccomp filter the memory stays, and the collector finds that the thread has gone. */
    if (!gate_enter())
        return;
    if (self->ring.slot && session_is_ours()) {
        self->is_writing = true;
        thread_note_name();
        ring_close(&self->ring);
        /* Last, since until the ring has gone a handler may start them again. */
        ticks_stop(&self->ticks);
    }
    if (self->signal_stack.ss_sp && signal_stack_give_up(&self->signal_stack)) {
        retire_signal_stack(self->signal_stack.ss_sp);
        self->signal_stack = (stack_t){0};
    }
    gate_leave();
    errno = saved_errno;
}

static void begin_thread(uint8_t *signal_stack, enum birth birth) {
    this_thread.signal_stack = (stack_t){.ss_sp = signal_stack, .ss_size = SIGNAL_STACK_BYTES};
    if (!start_sampling(birth))
        end_thread(NULL);
    else if (has_ending_key)
        pthread_setspecific(ending_key, &this_thread);
}

static int count_thread_locals(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size;
    (void)unused;
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_TLS)
            bytes_above_thread += object->dlpi_phdr[i].p_memsz + object->dlpi_phdr[i].p_align;
    return 0;
}

void thread_start_first(void) {
    if (MACHINE_TLS_IS_ABOVE_THREAD)
        dl_iterate_phdr(count_thread_locals, NULL);
    if (gettid() == session.pid)
        this_thread.stack = stack_of_main();
    has_ending_key = pthread_key_create(&ending_key, end_thread) == 0;
    begin_thread(map_signal_stack(), BY_EXEC);
}

bool thread_restart_in_child(void) {
    uint8_t *inherited = this_thread.signal_stack.ss_sp;
    this_thread.is_writing = false;
    may_have_company = false;
    begin_thread(inherited ? inherited : map_signal_stack(), BY_FORK);
    return atomic_load(&has_started_threads);
}

void thread_expect_others(void) {
    has_started_threads = may_have_company = true;
}

bool thread_has_started_others(void) {
    return atomic_load(&has_started_threads);
}

/* The limit on locked memory applies to all that is mapped, so ours is made small first. */
WRAPPER int mlockall(int flags) {
    struct thread *self = &this_thread;
    const bool has_ring = self->ring.slot && !self->is_writing && session_is_ours();
    if (has_ring) {
        self->is_writing = true;
        ring_shrink(&self->ring);
        self->is_writing = false;
    }
    const int result = real()->mlockall(flags);
    if (result == 0 && has_ring)
        munlock(session.arena, PTOP_HEADER_BYTES);
    return result;
}

union thread_body {
    void *(*posix)(void *);
    thrd_start_t c11;
};

struct thread_call {
    union thread_body body;
    void *argument;
};

/* Handed over in the new thread's signal stack: malloc would give the thread an arena. */
struct thread_birth {
    struct thread_call call;
    size_t stack_bytes;
    bool blocks_ticks;
};

static size_t stack_bytes_of(const pthread_attr_t *attributes) {
    pthread_attr_t defaults;
    size_t bytes = 0;
    if (attributes) {
        pthread_attr_getstacksize(attributes, &bytes);
    } else if (pthread_attr_init(&defaults) == 0) {
        pthread_attr_getstacksize(&defaults, &bytes);
        pthread_attr_destroy(&defaults);
    }
    return bytes;
}

/* NULL when the thread is to run as it would alone. */
static struct thread_birth *prepare_birth(struct thread_call call,
                                          const pthread_attr_t *attributes) {
    const int saved_errno = errno;
    struct thread_birth *birth = NULL;
    session_start();
    thread_expect_others();
    if (session_is_ours() && is_recording() && has_ending_key && gate_enter()) {
        birth = (struct thread_birth *)map_signal_stack();
        if (birth)
            *birth = (struct thread_birth){call, stack_bytes_of(attributes), masks_seem_blocked()};
        else
            count_missed_thread();
        gate_leave();
    }
    errno = saved_errno;
    return birth;
}

static __attribute__((noinline)) struct thread_call be_born(struct thread_birth *place) {
    /* libc keeps its record of a thread at the top of the stack. The frames above this one are
     * small, and the bottom is only known to within that record. */
    enum { FRAMES_ABOVE_BYTES = 1024, BOTTOM_MARGIN_BYTES = 8 << 10 };
    const struct thread_birth birth = *place;
    const uintptr_t frame = (uintptr_t)__builtin_frame_address(0), top = (uintptr_t)pthread_self();
    if (frame < top && top - frame < birth.stack_bytes) {
        this_thread.stack.high =
            top - frame < FRAMES_ABOVE_BYTES ? top : frame + FRAMES_ABOVE_BYTES;
        this_thread.stack.low = top + bytes_above_thread - birth.stack_bytes + BOTTOM_MARGIN_BYTES;
    }
    const int saved_errno = errno;
    if (gate_enter()) {
        masks_inherit_blocking(birth.blocks_ticks);
        begin_thread((uint8_t *)place, BY_THREAD_CREATION);
        gate_leave();
    }
    errno = saved_errno;
    return birth.call;
}

static size_t own_stack_bytes(void) {
    pthread_attr_t attributes;
    size_t bytes = 0;
    own_calls_begin();
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        bytes = stack_bytes_of(&attributes);
        pthread_attr_destroy(&attributes);
    }
    own_calls_end();
    return bytes;
}

void thread_adopt(void) {
    struct thread_birth *birth =
        this_thread.signal_stack.ss_sp ? NULL : prepare_birth((struct thread_call){0}, NULL);
    if (birth && gate_enter()) {
        birth->stack_bytes = own_stack_bytes();
        be_born(birth);
        gate_leave();
    }
}

/* These end in tail calls, which keep them out of the program's stacks. */
static void *run_posix_thread(void *birth) {
    const struct thread_call call = be_born(birth);
    return call.body.posix(call.argument);
}

static int run_c11_thread(void *birth) {
    const struct thread_call call = be_born(birth);
    return call.body.c11(call.argument);
}

WRAPPER int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
                           void *(*start_routine)(void *), void *arg) {
    struct thread_birth *birth =
        prepare_birth((struct thread_call){{.posix = start_routine}, arg}, attr);
    if (birth && real()->pthread_create(newthread, attr, run_posix_thread, birth) == 0)
        return 0;
    /* It may have failed for the memory that we took. */
    if (birth)
        unmap_signal_stack((uint8_t *)birth);
    return real()->pthread_create(newthread, attr, start_routine, arg);
}

WRAPPER int thrd_create(thrd_t *thr, thrd_start_t func, void *arg) {
    struct thread_birth *birth = prepare_birth((struct thread_call){{.c11 = func}, arg}, NULL);
    if (birth && real()->thrd_create(thr, run_c11_thread, birth) == thrd_success)
        return thrd_success;
    if (birth)
        unmap_signal_stack((uint8_t *)birth);
    return real()->thrd_create(thr, func, arg);
}
