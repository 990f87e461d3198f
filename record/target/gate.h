/* record/target/gate.h: keeping ptop's system calls out of a program that has a seccomp filter.
 *
 * A filter may kill for any call that the program itself does not make. So ptop makes its calls
 * inside the gate, which libptop-preload.so closes for good before a filter is installed. It waits
 * for those who are inside. All of this is safe in a signal handler. */
#ifndef PTOP_RECORD_TARGET_GATE_H
#define PTOP_RECORD_TARGET_GATE_H

#include <stdatomic.h>
#include <stdbool.h>

struct ptop_gate {
    atomic_bool is_closed;
    void (*_Atomic on_closing)(void); /* libptop's; the thread that closes the gate calls it */
    char padding[64]; /* hot paths read the first, so writes go to another cache line */
    atomic_uint entrants;
};

/* Weak, because libptop also works without the preload. */
extern struct ptop_gate ptop_gate __attribute__((weak, visibility("default")));

static inline bool gate_is_closed(void) {
    return &ptop_gate && atomic_load(&ptop_gate.is_closed);
}

static inline void gate_leave(void) {
    if (&ptop_gate)
        atomic_fetch_sub(&ptop_gate.entrants, 1);
}

/* Call gate_leave only if this returns true. They nest. */
static inline bool gate_enter(void) {
    if (&ptop_gate)
        atomic_fetch_add(&ptop_gate.entrants, 1);
    if (!gate_is_closed())
        return true;
    gate_leave();
    return false;
}

#endif
