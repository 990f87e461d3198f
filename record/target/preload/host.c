#include "record/target/preload/host.h"

#include <string.h>

#include "record/target/preload/environment.h"
#include "record/target/preload/launch.h"
#include "record/target/preload/modules.h"
#include "record/target/preload/python.h"
#include "record/target/preload/sample.h"
#include "record/target/preload/session.h"
#include "record/target/preload/thread.h"

/* Weak, so that the loader finds those that were preloaded, and the host exports nothing. */
#define WEAK(function) extern __typeof__(function) function __attribute__((weak));
#define AS_WEAK(id, name) WEAK(ptop_##name##_attach)
PTOP_ADDONS(AS_WEAK)
WEAK(ptop_allocations_dismiss)

#define AS_ATTACH(id, name) [PTOP_ADDON_##id] = ptop_##name##_attach,
static void (*const attach[PTOP_ADDON_COUNT])(const struct ptop_host *) = {PTOP_ADDONS(AS_ATTACH)};

static struct stack_bounds own_stack(void) {
    return this_thread.stack;
}

static bool has_room(size_t bytes) {
    return this_thread.ring.slot && ring_has_room(&this_thread.ring, bytes);
}

void host_attach_addons(void) {
    static struct ptop_host host;
    if (!session.arena->ignores_python)
        python_find();
    host = (struct ptop_host){
        session.arena,          has_room,         thread_begin_record, thread_end_record,
        sample_send_with_stack, thread_open_lane, own_stack,           modules_epoch(),
        python_room(),          python_copy,      python_hash};
    for (enum ptop_addon addon = 0; addon < PTOP_ADDON_COUNT; addon++)
        if (attach[addon])
            attach[addon](&host);
}

void host_dismiss_addons(void) {
    if (ptop_allocations_dismiss)
        ptop_allocations_dismiss();
}

const void *host_find_addon(enum ptop_addon addon) {
    return (const void *)(uintptr_t)attach[addon];
}

static void check_variable(enum ptop_addon addon, const char *name, const char *complaint) {
    const char *value = environment_find(environ, name);
    if (!attach[addon] && value && strcmp(value, "1") == 0)
        launch_complain(complaint, strlen(complaint));
}

#define CHECK_VARIABLE(id, name)                                                      \
    check_variable(PTOP_ADDON_##id, "PTOP_" #id,                                      \
                   "ptop: not recording " #name ": PTOP_" #id " needs libptop-" #name \
                   ".so in LD_PRELOAD too")

void host_check_variables(void) {
    CHECK_VARIABLE(ALLOCATIONS, allocations);
    CHECK_VARIABLE(LOCKS, locks);
}
