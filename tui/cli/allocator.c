#include "tui/cli/allocator.h"

#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "importers/io/memory_hints.h"

/* Only glibc's allocator can be tuned. */
#ifndef M_MMAP_THRESHOLD
#define mallopt(parameter, value) ((void)(value))
#endif

static bool has_unlimited_addresses(void) {
    struct rlimit all, data;
    return getrlimit(RLIMIT_AS, &all) == 0 && all.rlim_cur == RLIM_INFINITY &&
           getrlimit(RLIMIT_DATA, &data) == 0 && data.rlim_cur == RLIM_INFINITY;
}

#if defined(M_MMAP_THRESHOLD) && defined(MADV_HUGEPAGE)
enum {
    ROOM = 512 << 20,
    LARGEST_IN_HEAP = 32 << 20, /* glibc allows no higher threshold */
};

/* Touching a new page costs more than parsing what fills it. This sets addresses aside and asks
 * for huge pages there, unless addresses are limited. No memory is used until it is written. */
static void use_huge_pages(void) {
    enum { USUAL_PADDING = 128 << 10, MORE_THAN_IS_FREE = 16 << 20 };
    if (!has_unlimited_addresses() || !mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP))
        return;
    char *const old_end = sbrk(0);
    mallopt(M_TRIM_THRESHOLD, ROOM + 2 * LARGEST_IN_HEAP);
    mallopt(M_TOP_PAD, ROOM);
    void *volatile grows_the_heap = malloc(MORE_THAN_IS_FREE);
    free(grows_the_heap);
    mallopt(M_TOP_PAD, USUAL_PADDING);

    char *const first = old_end - (uintptr_t)old_end % (uintptr_t)sysconf(_SC_PAGESIZE);
    char *const end = sbrk(0);
    if (end > old_end)
        madvise(first, (size_t)(end - first), MADV_HUGEPAGE);
}
#else
static void use_huge_pages(void) {
}
#endif

/* By default the threshold rises as tables are freed, and the heap keeps the holes they leave. */
static void map_large_blocks(void) {
    enum { LARGE_BLOCK = 256 << 10 };
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
}

static void follow_hint(enum ptop_memory_hint hint) {
    switch (hint) {
    case PTOP_MEMORY_MANY_TABLES:
        use_huge_pages();
        break;
    case PTOP_MEMORY_FOLLOWING:
        map_large_blocks();
        break;
    }
}

static void size_thread_stacks(size_t bytes) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return;
    if (pthread_attr_setstacksize(&attributes, bytes) == 0)
        pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

/* By default each thread sets aside 64 MiB for its heap and 8 MiB for its stack. */
static void make_threads_small(void) {
    mallopt(M_ARENA_MAX, 1);
    size_thread_stacks(1 << 20);
}

void allocator_prepare(void) {
#ifndef __GLIBC__
    /* musl's default of 128 KiB is too small for libdw and the demanglers. */
    size_thread_stacks(8 << 20);
#endif
    ptop_memory_set_hint_handler(follow_hint);
}

/* Batches of megabytes come and go many times a second. By default glibc gives their pages back
 * each time, and faulting them in again costs more than filling them. */
void allocator_tune_for_recording(void) {
    enum { WARM_BYTES = 16 << 20 };
    if (!has_unlimited_addresses()) {
        make_threads_small();
        return;
    }
    mallopt(M_MMAP_THRESHOLD, WARM_BYTES);
    mallopt(M_TOP_PAD, WARM_BYTES);
}

void allocator_trim(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
