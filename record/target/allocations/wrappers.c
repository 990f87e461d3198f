/* The malloc family. Each call goes on to the next definition, be that libc's or another's. */
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "record/target/allocations/lanes.h"
#include "record/target/allocations/report.h"
#include "record/target/own_calls.h"
#include "record/target/preload/real.h"

/* clang-format off */
#define ALLOCATOR_FUNCTIONS(X)                                                  \
    X(malloc) X(calloc) X(realloc) X(reallocarray) X(free)                      \
    X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) X(pvalloc)
/* clang-format on */

static struct { ALLOCATOR_FUNCTIONS(AS_REAL_MEMBER) } next;
static atomic_bool has_next;

/* Calls are not the program's while this is above 0: one function of an allocator may call another,
 * and ptop allocates for itself. Volatile, as a compiler takes malloc to read no variable. */
static PER_THREAD volatile unsigned nesting;
static PER_THREAD volatile bool is_seeking_next;

/* Before glibc 2.34, dlsym itself allocates. These bytes are never given back. */
static _Alignas(max_align_t) uint8_t first_bytes[4096];
static _Atomic size_t first_bytes_used;

static void *take_first_bytes(size_t bytes) {
    const size_t rounded = (bytes / sizeof(max_align_t) + 1) * sizeof(max_align_t);
    if (bytes >= sizeof first_bytes)
        return NULL;
    const size_t at = atomic_fetch_add(&first_bytes_used, rounded);
    return at + rounded <= sizeof first_bytes ? first_bytes + at : NULL;
}

static bool is_in_first_bytes(const void *block) {
    return (uintptr_t)block - (uintptr_t)first_bytes < sizeof first_bytes;
}

static void find(void *slot, const char *name) {
    void *address = dlsym(RTLD_NEXT, name);
    memcpy(slot, &address, sizeof address);
}

#define FIND(name) find(&next.name, #name);

static __attribute__((noinline)) bool find_next(void) {
    if (is_seeking_next)
        return false;
    const int saved_errno = errno;
    is_seeking_next = true;
    ALLOCATOR_FUNCTIONS(FIND)
    if (has_strict_sanitizer())
        lanes_attach(NULL);
    else
        walker_prepare();
    is_seeking_next = false;
    errno = saved_errno;
    atomic_store_explicit(&has_next, true, memory_order_release);
    return true;
}

/* Before each call of the next function. False while that is being looked up. */
static bool enter(void) {
    if (!atomic_load_explicit(&has_next, memory_order_acquire) && !find_next())
        return false;
    nesting++;
    return true;
}

/* Asking for the frame's address makes the wrapper keep a frame pointer. */
static inline __attribute__((always_inline)) void *leave_with(void *block, size_t bytes) {
    const uintptr_t *frame = __builtin_frame_address(0);
    if (--nesting == 0 && block)
        report_allocation((uintptr_t)block, bytes,
                          &(struct frame){machine_without_signature(frame[1]),
                                          machine_callers_stack_pointer(), frame[0]});
    /* No tail call, which would give up the frame. */
    __asm__ volatile("");
    return block;
}

WRAPPER void *malloc(size_t size) {
    return enter() ? leave_with(next.malloc(size), size) : take_first_bytes(size);
}

WRAPPER void *calloc(size_t nmemb, size_t size) {
    return enter() ? leave_with(next.calloc(nmemb, size), nmemb * size)
                   : take_first_bytes(nmemb * size);
}

WRAPPER void *aligned_alloc(size_t alignment, size_t size) {
    return enter() ? leave_with(next.aligned_alloc(alignment, size), size) : NULL;
}

WRAPPER void *memalign(size_t alignment, size_t size) {
    return enter() ? leave_with(next.memalign(alignment, size), size) : NULL;
}

WRAPPER void *valloc(size_t size) {
    return enter() ? leave_with(next.valloc(size), size) : NULL;
}

WRAPPER void *pvalloc(size_t size) {
    return enter() ? leave_with(next.pvalloc(size), size) : NULL;
}

WRAPPER int posix_memalign(void **memptr, size_t alignment, size_t size) {
    if (!enter())
        return ENOMEM;
    const int error = next.posix_memalign(memptr, alignment, size);
    leave_with(error ? NULL : *memptr, size);
    return error;
}

WRAPPER void free(void *ptr) {
    if (!ptr || is_in_first_bytes(ptr))
        return;
    if (nesting == 0)
        report_change(PTOP_HEAP_FREED, (uintptr_t)ptr);
    if (enter()) {
        next.free(ptr);
        nesting--;
    }
}

static void *move_first_bytes(const uint8_t *old, size_t bytes) {
    const size_t most = (size_t)(first_bytes + sizeof first_bytes - old);
    void *block = next.malloc(bytes);
    return block ? memcpy(block, old, bytes < most ? bytes : most) : NULL;
}

/* Another thread may be given the old address before realloc returns, so it is reported first.
 * Returns the address, if it was. */
static uintptr_t begin_resize(const void *old) {
    if (!old || nesting != 0)
        return 0;
    report_change(PTOP_HEAP_MOVING, (uintptr_t)old);
    return (uintptr_t)old;
}

static inline __attribute__((always_inline)) void *end_resize(uintptr_t old, void *block,
                                                              size_t bytes) {
    if (!leave_with(block, bytes) && old && bytes != 0)
        report_change(PTOP_HEAP_KEPT, old);
    return block;
}

WRAPPER void *realloc(void *ptr, size_t size) {
    const uintptr_t old = begin_resize(ptr);
    if (!enter())
        return ptr ? NULL : take_first_bytes(size);
    return end_resize(
        old, is_in_first_bytes(ptr) ? move_first_bytes(ptr, size) : next.realloc(ptr, size), size);
}

/* Not through realloc: libc's calls the program's own, if there is one. */
WRAPPER void *reallocarray(void *ptr, size_t nmemb, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(nmemb, size, &bytes))
        bytes = SIZE_MAX;
    const uintptr_t old = begin_resize(ptr);
    return enter() ? end_resize(old, next.reallocarray(ptr, nmemb, size), bytes) : NULL;
}

static const struct ptop_host *joined_host;

static void attach_child(void) {
    const int saved_errno = errno;
    lanes_attach(joined_host);
    errno = saved_errno;
}

void ptop_allocations_attach(const struct ptop_host *host) {
    joined_host = host;
    lanes_attach(host);
    pthread_atfork(NULL, NULL, attach_child);
}

void ptop_allocations_look_away(void) {
    nesting++;
}

void ptop_allocations_look_again(void) {
    nesting--;
}

void ptop_allocations_dismiss(void) {
    lanes_attach(NULL);
}

static int is_host(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)size;
    (void)unused;
    return strstr(info->dlpi_name, "libptop-preload") != NULL;
}

__attribute__((constructor)) static void start(void) {
    /* Before the program can have an error for dlerror, which dlsym would clear. */
    if (!has_next)
        find_next();
    /* Else the backlog would grow for a host that never comes. */
    if (!joined_host && !dl_iterate_phdr(is_host, NULL))
        ptop_allocations_dismiss();
}
