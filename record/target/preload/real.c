#include "record/target/preload/real.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

static struct real_functions functions;
static atomic_bool found;

static void find(void *slot, const char *name) {
    void *address = dlsym(RTLD_NEXT, name);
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
