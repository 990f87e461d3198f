#include "record/target/preload/sample.h"

#include "record/target/preload/machine.h"
#include "record/target/preload/modules.h"
#include "record/target/preload/python.h"
#include "record/target/preload/session.h"
#include "record/target/preload/thread.h"

enum { SAMPLES_BETWEEN_NAMES = 32 };

static uintptr_t page_of(uintptr_t address) {
    return address & ~(uintptr_t)(MACHINE_SMALLEST_PAGE_BYTES - 1);
}

static void copy_stack(struct ptop_sample_record *sample, uintptr_t sp, size_t room,
                       bool is_own_stack) {
    uintptr_t from = sp - MACHINE_RED_ZONE_BYTES;
    size_t got = 0;
    /* A runtime may keep guard pages of its own inside the stack, just below sp. */
    if (!is_own_stack || page_of(from) != page_of(sp))
        got = stack_copy_carefully(sample + 1, from, room);
    if (got == 0) {
        const size_t lost = page_of(from) != page_of(sp) ? page_of(sp) - from : 0;
        from += lost;
        got = room - lost;
        if (is_own_stack)
            machine_copy(sample + 1, from, got);
        else
            got = lost ? stack_copy_carefully(sample + 1, from, got) : 0;
    }
    sample->stack_address = from;
    sample->stack_bytes = (uint32_t)got;
}

static bool is_on_own_stack(uintptr_t sp) {
    return stack_holds(this_thread.stack, sp);
}

static size_t room_for_stack(uintptr_t sp) {
    const size_t room = is_on_own_stack(sp) ? this_thread.stack.high - sp + MACHINE_RED_ZONE_BYTES
                                            : PTOP_UNKNOWN_STACK_BYTES;
    return room < PTOP_MOST_STACK_BYTES ? room : PTOP_MOST_STACK_BYTES;
}

/* The sample has its registers. */
static void complete(struct ptop_sample_record *sample, uint64_t weight, size_t room,
                     bool wants_name) {
    const uintptr_t sp = sample->registers[PTOP_REGISTER_SP];
    sample->time = (int64_t)clock_nanoseconds(CLOCK_MONOTONIC);
    sample->weight = weight;
    sample->period = modules_period();
    copy_stack(sample, sp, room, is_on_own_stack(sp));
    sample->record =
        (struct ptop_record){PTOP_RECORD_SAMPLE, record_size(sizeof *sample + sample->stack_bytes)};
    sample->record.size +=
        (uint32_t)python_copy((uint8_t *)sample + sample->record.size, sp, wants_name);
}

static void take_sample(struct thread *self, const ucontext_t *context, uint64_t weight,
                        bool is_system_time) {
    const size_t room = room_for_stack(machine_stack_pointer(context));
    struct ptop_sample_record *sample =
        ring_reserve(&self->ring, record_size(sizeof *sample + room) + python_room());
    if (!sample) {
        atomic_fetch_add_explicit(&self->ring.slot->dropped, 1, memory_order_relaxed);
        return;
    }
    machine_registers(context, sample->registers);
    complete(sample, weight, room, self->samples % SAMPLES_BETWEEN_NAMES == 1);
    sample->is_system_time = is_system_time;
    ring_commit(&self->ring, &sample->record);
}

bool sample_send_with_stack(const struct ptop_record *head, size_t bytes,
                            const uint64_t registers[PTOP_REGISTER_COUNT]) {
    const size_t room = room_for_stack(registers[PTOP_REGISTER_SP]);
    struct ptop_record *record = thread_begin_record(
        record_size(bytes + sizeof(struct ptop_sample_record) + room) + python_room());
    if (!record)
        return false;
    struct ptop_sample_record *sample = (void *)((uint8_t *)record + bytes);
    machine_copy(record, (uintptr_t)head, bytes);
    machine_copy(sample->registers, (uintptr_t)registers, sizeof sample->registers);
    complete(sample, 0, room, false);
    record->size = (uint32_t)bytes + sample->record.size;
    thread_end_record(record);
    return true;
}

bool sample_on_signal(const siginfo_t *info, const ucontext_t *context) {
    struct thread *self = &this_thread;
    const enum tick_clock source = ticks_clock(&self->ticks, info);
    if (source == TICK_NONE || !self->ring.slot || self->is_writing)
        return source != TICK_NONE;

    const uint32_t state = atomic_load_explicit(&session.arena->state, memory_order_relaxed);
    if (state == PTOP_RECORDING_STOPPED) {
        ticks_stop(&self->ticks);
        return true;
    }
    const uint64_t weight = ticks_weigh(&self->ticks, source,
                                        source == TICK_TIMER && machine_is_leaving_kernel(context));
    if (weight && state == PTOP_RECORDING_RUNNING) {
        if (self->samples++ % SAMPLES_BETWEEN_NAMES == 0)
            thread_note_name();
        take_sample(self, context, weight, source == TICK_TIMER && self->ticks.perf_page);
    }
    return true;
}
