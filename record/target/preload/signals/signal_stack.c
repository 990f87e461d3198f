#include "record/target/preload/signals/signal_stack.h"

#include <errno.h>

#include "record/target/preload/machine.h"
#include "record/target/preload/session.h"
#include "record/target/preload/thread.h"

/* SS_AUTODISARM, which libc's headers lack. Only the kernel knows when such a stack is armed. */
#define DISARMS_ITSELF (1U << 31)

/* What the program set, while ours stands in for it. */
static PER_THREAD stack_t programs_stack;

static bool holds(const stack_t *stack, uintptr_t sp) {
    return sp - (uintptr_t)stack->ss_sp - 1 < stack->ss_size;
}

void signal_stack_install(const stack_t *ours) {
    stack_t current;
    if (real()->sigaltstack(NULL, &current) == 0 && current.ss_sp != ours->ss_sp &&
        !((unsigned)current.ss_flags & DISARMS_ITSELF) && real()->sigaltstack(ours, NULL) == 0)
        programs_stack = current;
}

bool signal_stack_give_up(const stack_t *ours) {
    stack_t current;
    return real()->sigaltstack(NULL, &current) == 0 &&
           (current.ss_sp != ours->ss_sp || real()->sigaltstack(&programs_stack, NULL) == 0);
}

void signal_stack_move_frame(bool wants_alternate, siginfo_t **info, ucontext_t **context) {
    const stack_t *ours = &this_thread.signal_stack;
    const uintptr_t frame = machine_signal_frame(*context), sp = machine_stack_pointer(*context);
    if (!holds(ours, frame) || holds(ours, sp))
        return;
    const bool switches = wants_alternate && programs_stack.ss_size && !holds(&programs_stack, sp);
    const uintptr_t top = switches ? (uintptr_t)programs_stack.ss_sp + programs_stack.ss_size
                                   : sp - MACHINE_RED_ZONE_BYTES;
    const uintptr_t our_top = (uintptr_t)ours->ss_sp + ours->ss_size;
    const uintptr_t shift = (top & -(uintptr_t)MACHINE_SIGNAL_FRAME_ALIGNMENT) - our_top;
    if (switches && !holds(&programs_stack, frame + shift))
        return;
    machine_copy((void *)(frame + shift), frame, our_top - frame);
    *info = (siginfo_t *)((uintptr_t)*info + shift);
    *context = (ucontext_t *)((uintptr_t)*context + shift);
    machine_note_moved_frame(*context, shift);
}

static bool is_on_programs_stack(void) {
    return holds(&programs_stack, (uintptr_t)__builtin_frame_address(0));
}

/* As the kernel would. Returns an error number. */
static int set_programs_stack(const stack_t *stack) {
    if (is_on_programs_stack())
        return EPERM;
    if (stack->ss_flags != 0 && stack->ss_flags != SS_ONSTACK && stack->ss_flags != SS_DISABLE)
        return EINVAL;
    if (stack->ss_flags != SS_DISABLE && stack->ss_size < MACHINE_LEAST_SIGNAL_STACK_BYTES)
        return ENOMEM;
    programs_stack = stack->ss_flags == SS_DISABLE
                         ? (stack_t){.ss_flags = SS_DISABLE}
                         : (stack_t){.ss_sp = stack->ss_sp, .ss_size = stack->ss_size};
    return 0;
}

WRAPPER int sigaltstack(const stack_t *ss, stack_t *oss) {
    const stack_t *ours = &this_thread.signal_stack;
    stack_t before;
    if (!ours->ss_sp || real()->sigaltstack(NULL, &before) != 0)
        return real()->sigaltstack(ss, oss);
    const bool stands_in = before.ss_sp == ours->ss_sp;
    if (stands_in) {
        before = programs_stack;
        before.ss_flags |= is_on_programs_stack() ? SS_ONSTACK : 0;
    }
    const bool is_ours = ss && session_is_ours();
    if (is_ours && stands_in && !((unsigned)ss->ss_flags & DISARMS_ITSELF)) {
        const int fault = set_programs_stack(ss);
        if (fault) {
            errno = fault;
            return -1;
        }
    } else if (ss && real()->sigaltstack(ss, NULL) != 0) {
        return -1;
    } else if (is_ours) {
        signal_stack_install(ours);
    }
    if (oss)
        *oss = before;
    return 0;
}
