/* tests/survival/denial.h: replaces the allocator of the one file that includes it, and of every
 * library. Set `allocations_left`: the one after so many fails. */
#ifndef PTOP_TESTS_SURVIVAL_DENIAL_H
#define PTOP_TESTS_SURVIVAL_DENIAL_H

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

/* The sanitizer calls these before it is ready to watch them. */
#define UNWATCHED __attribute__((no_sanitize("address", "undefined")))

/* Of one thread, because the sanitizer dies if it cannot allocate as another starts. */
static _Thread_local long allocations_left = -1;

/* Says whether an allocation was denied, and denies no more. */
static bool stop_denying(void) {
    const bool was_denied = allocations_left < 0;
    allocations_left = -1;
    return was_denied;
}

UNWATCHED static bool is_denied(void) {
    if (allocations_left-- != 0)
        return false;
    errno = ENOMEM;
    return true;
}

/* The real one is the sanitizer's if there is one, else glibc's. */
#define INTERPOSE(name, parameters, arguments)                                                    \
    void *sanitizer_##name parameters __asm__("__interceptor_" #name) __attribute__((weak));      \
    void *libc_##name parameters __asm__("__libc_" #name);                                        \
    UNWATCHED void *name parameters {                                                             \
        return is_denied() ? NULL : (sanitizer_##name ? sanitizer_##name : libc_##name)arguments; \
    }
#ifdef __GLIBC__
INTERPOSE(malloc, (size_t size), (size))
INTERPOSE(calloc, (size_t nmemb, size_t size), (nmemb, size))
INTERPOSE(realloc, (void *ptr, size_t size), (ptr, size))
#endif

#endif
