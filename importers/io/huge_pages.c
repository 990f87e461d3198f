#include "importers/io/huge_pages.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#if defined(M_MMAP_THRESHOLD) && defined(MADV_HUGEPAGE)
enum {
    LARGE_INPUT = 4 << 20,
    ROOM = 512 << 20,
    LARGEST_IN_HEAP = 32 << 20, /* glibc allows no higher threshold */
};

static bool has_unlimited_addresses(void) {
    struct rlimit all, data;
    return getrlimit(RLIMIT_AS, &all) == 0 && all.rlim_cur == RLIM_INFINITY &&
           getrlimit(RLIMIT_DATA, &data) == 0 && data.rlim_cur == RLIM_INFINITY;
}

static void make_room(void) {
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

void ptop_huge_pages_note_input(uint64_t bytes_read) {
    static atomic_bool has_acted;
    if (bytes_read >= LARGE_INPUT && !has_acted && !atomic_exchange(&has_acted, true))
        make_room();
}
#else
void ptop_huge_pages_note_input(uint64_t bytes_read) {
    (void)bytes_read;
}
#endif
