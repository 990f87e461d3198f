#include "record/target/preload/real.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

static struct real_functions functions;
static atomic_bool found;

/* Before glibc 2.36, dlsym gives a function's first version. For these, that behaves otherwise. */
static const char *later_version(const void *slot) {
    if (slot == &functions.timer_create)
        return "GLIBC_2.3.3";
    return slot == &functions.posix_spawn || slot == &functions.posix_spawnp ? "GLIBC_2.15" : NULL;
}

static void find(void *slot, const char *name) {
    void *address = dlsym(RTLD_NEXT, name);
    const char *version = later_version(slot);
    if (version && address && address == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5"))
        address = dlvsym(RTLD_NEXT, name, version);
    memcpy(slot, &address, sizeof address);
}

#define FIND(name) find(&functions.name, #name);

const struct real_functions *real(void) {
    if (!atomic_load_explicit(&found, memory_order_acquire)) {
        const int saved_errno = errno;
        REAL_FUNCTIONS(FIND)
        /* An old libc lacks some of them, and the program must not see that error. */
        dlerror();
        errno = saved_errno;
        atomic_store_explicit(&found, true, memory_order_release);
    }
    return &functions;
}

const struct real_functions *real_if_found(void) {
    return atomic_load_explicit(&found, memory_order_acquire) ? &functions : NULL;
}
