/* The names that libptop-gl.so exports. It is in every recorded program, with or without GL. */
#include <errno.h>
#include <stddef.h>

#include "record/target/gl/relays.h"
#include "record/target/gl/scope.h"
#include "record/target/gl/swap.h"
#include "record/target/preload/real.h"

/* GL's names are exported only in a version that is hidden, and the first of exports.map. The
 * loader binds an unversioned reference to such a one, but dlsym passes over it, so a program that
 * asks whether it has GL gets the truth. */
#define FOR_LINKED_CALLERS(type, name) \
    WRAPPER type linked_##name;        \
    __asm__(".symver linked_" #name ", " #name "@PTOP_GL");

#define BOUND(type, name, last) POINTER_AS(type, bind_for(__builtin_return_address(0), #name, last))

#define WRAP_SWAP(name)                                          \
    FOR_LINKED_CALLERS(swap_function, name)                      \
    unsigned linked_##name(SWAP_PARAMETERS) {                    \
        static PER_THREAD struct binding last;                   \
        swap_function *swap = BOUND(swap_function, name, &last); \
        return swap ? swap_and_report(SWAP_ARGUMENTS, swap) : 0; \
    }

#define WRAP_FINDER(name)                                            \
    FOR_LINKED_CALLERS(finder_function, name)                        \
    void *linked_##name(const char *wanted) {                        \
        static PER_THREAD struct binding last;                       \
        finder_function *find = BOUND(finder_function, name, &last); \
        return find ? find_and_relay(wanted, find) : NULL;           \
    }

/* The forms with damage are extensions, which no program is linked against. */
WRAP_SWAP(glXSwapBuffers)
WRAP_SWAP(eglSwapBuffers)
WRAP_FINDER(glXGetProcAddress)
WRAP_FINDER(glXGetProcAddressARB)
WRAP_FINDER(eglGetProcAddress)

/* Not inline: a local whose address is taken would cost dlsym its tail call. */
static __attribute__((noinline)) void *find_relayed(void *handle, const char *name, enum role role,
                                                    const void *caller) {
    const int saved_errno = errno;
    void *found = next_dlsym()(handle, name);
    if (!found && handle == RTLD_DEFAULT)
        found = find_near(caller, name);
    errno = saved_errno;
    return relay_for(found, role);
}

/* libc tells by the return address whose scope to search, and whom to name in an error. So all but
 * a find of GL's goes on by a tail call. Who asks for RTLD_NEXT is a wrapper, and is left alone. */
WRAPPER void *dlsym(void *restrict handle, const char *restrict name) {
    const enum role role = handle == RTLD_NEXT ? ROLE_NONE : role_of(name);
    void *relay =
        role == ROLE_NONE ? NULL : find_relayed(handle, name, role, __builtin_return_address(0));
    if (relay)
        return relay;
    return next_dlsym()(handle, name);
}
