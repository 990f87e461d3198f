/* record/target/own_calls.h: keeping ptop's own allocations out of --allocations. */
#ifndef PTOP_RECORD_TARGET_OWN_CALLS_H
#define PTOP_RECORD_TARGET_OWN_CALLS_H

/* Of libptop-allocations.so, if that is loaded. They concern the calling thread, and nest. */
__attribute__((weak, visibility("default"))) void ptop_allocations_look_away(void);
__attribute__((weak, visibility("default"))) void ptop_allocations_look_again(void);

static inline void own_calls_begin(void) {
    if (ptop_allocations_look_away)
        ptop_allocations_look_away();
}

static inline void own_calls_end(void) {
    if (ptop_allocations_look_again)
        ptop_allocations_look_again();
}

#endif
