/* record/target/preload/host.h: what libptop-preload.so lends to its add-ons.
 *
 * Wrapping a function costs something even when nothing is recorded, so each family of wrappers is
 * an object of its own, libptop-NAME.so, which is preloaded only when it is wanted. It exports
 * ptop_NAME_attach, and the host calls that once it has joined a recording. The rules of
 * record/target/preload/real.h hold for an add-on too. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_HOST_H
#define PTOP_RECORD_TARGET_PRELOAD_HOST_H

#include <stddef.h>

#include "record/target/ring.h"
#include "record/target/stack.h"

/* These write to the calling thread's ring. They fail where it has none or it is full, and in a
 * signal handler that interrupted one of them. */
struct ptop_host {
    struct ptop_arena *arena;
    bool (*has_room)(size_t bytes);
    /* Room for a record of up to this size, or NULL. The sampler stays out until end_record. */
    void *(*begin_record)(size_t bytes);
    void (*end_record)(const struct ptop_record *record);
    /* Sends `bytes` from `head`, a multiple of 8, and within the same record a sample with these
     * registers and no weight. They are those of a function that has yet to return. */
    bool (*send_with_stack)(const struct ptop_record *head, size_t bytes,
                            const uint64_t registers[PTOP_REGISTER_COUNT]);

    /* These work on any thread, at any time. */
    bool (*open_lane)(struct ring *out); /* an active PTOP_SLOT_LANE, which is never closed */
    struct stack_bounds (*own_stack)(void);
    const _Atomic uint32_t *epoch;
    /* As in record/target/preload/python.h. */
    size_t python_room;
    size_t (*python_copy)(void *to, uintptr_t sp, bool wants_thread_name);
    uint64_t (*python_hash)(void);
};

#define PTOP_DECLARE_ATTACH(id, name) \
    __attribute__((visibility("default"))) void ptop_##name##_attach(const struct ptop_host *host);
PTOP_ADDONS(PTOP_DECLARE_ATTACH)

/* The host calls this in place of ptop_allocations_attach if it has not joined. */
__attribute__((visibility("default"))) void ptop_allocations_dismiss(void);

/* The host's own. */
void host_attach_addons(void);
void host_dismiss_addons(void);
/* An address within the add-on, or NULL if it is not loaded. */
const void *host_find_addon(enum ptop_addon addon);
/* Says so where a variable asks for an add-on that is not loaded. */
void host_check_variables(void);

#endif
