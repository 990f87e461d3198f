#include "record/target/locks/next.h"

#include <errno.h>
#include <string.h>

struct next_functions next;
atomic_bool next_is_found;

/* Some versions of dlsym give the condition variables of glibc 2.2, which have another layout. */
static void find(void *slot, const char *name) {
    const bool has_old_version =
        slot == &next.pthread_cond_wait || slot == &next.pthread_cond_timedwait ||
        slot == &next.pthread_cond_signal || slot == &next.pthread_cond_broadcast;
    void *address = dlsym(RTLD_NEXT, name);
    if (has_old_version && address == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5"))
        address = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    memcpy(slot, &address, sizeof address);
}

static const void *library_of(const char *name) {
    Dl_info info;
    const void *address = dlsym(RTLD_NEXT, name);
    return address && dladdr(address, &info) ? info.dli_fbase : NULL;
}

#define FIND(name) find(&next.name, #name);

bool next_find(void) {
    static PER_THREAD volatile bool is_finding;
    if (is_finding)
        return false;
    const int saved_errno = errno;
    is_finding = true;
    NEXT_FUNCTIONS(FIND)
    next.has_foreign_c11 =
        next.mtx_lock && library_of("mtx_lock") != library_of("pthread_mutex_consistent");
    dlerror();
    is_finding = false;
    errno = saved_errno;
    atomic_store_explicit(&next_is_found, true, memory_order_release);
    return true;
}
