#include "record/preload/host.h"

#include "record/preload/sample.h"
#include "record/preload/session.h"
#include "record/preload/thread.h"

/* Weak, so that the loader finds those that were preloaded, and the host exports nothing. */
#define AS_WEAK(id, name) \
    extern __typeof__(ptop_##name##_attach) ptop_##name##_attach __attribute__((weak));
PTOP_ADDONS(AS_WEAK)

#define AS_ATTACH(id, name) [PTOP_ADDON_##id] = ptop_##name##_attach,

void host_attach_addons(void) {
    static struct ptop_host host;
    host = (struct ptop_host){session.arena, thread_begin_record, thread_end_record,
                              sample_send_with_stack};
    void (*const attach[PTOP_ADDON_COUNT])(const struct ptop_host *) = {PTOP_ADDONS(AS_ATTACH)};
    for (enum ptop_addon addon = 0; addon < PTOP_ADDON_COUNT; addon++) {
        if (attach[addon]) {
            atomic_fetch_or(&session.arena->addons, 1U << addon);
            attach[addon](&host);
        }
    }
}
