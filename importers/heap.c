#include "importers/heap.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/array.h"

#if defined(M_MMAP_THRESHOLD) && defined(MADV_HUGEPAGE)
enum {
    FEWEST_BYTES = 16 << 20,
    MOST_BYTES = 1 << 30,
    LARGEST_IN_HEAP = 32 << 20, /* glibc allows no higher threshold */
};

static bool is_unlimited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

void ptop_heap_expect(uint64_t bytes) {
    enum { USUAL_PADDING = 128 << 10, MORE_THAN_IS_FREE = 16 << 20 };
    if (bytes < FEWEST_BYTES || !is_unlimited(RLIMIT_AS) || !is_unlimited(RLIMIT_DATA) ||
        !mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP))
        return;
    const int room = (int)PTOP_MIN(bytes, MOST_BYTES);
    char *const old_end = sbrk(0);
    mallopt(M_TRIM_THRESHOLD, room + 2 * LARGEST_IN_HEAP);
    mallopt(M_TOP_PAD, room);
    void *volatile grows_the_heap = malloc(MORE_THAN_IS_FREE);
    free(grows_the_heap);
    mallopt(M_TOP_PAD, USUAL_PADDING);

    char *const first = old_end - (uintptr_t)old_end % (uintptr_t)sysconf(_SC_PAGESIZE);
    char *const end = sbrk(0);
    if (end > old_end)
        madvise(first, (size_t)(end - first), MADV_HUGEPAGE);
}
#else
void ptop_heap_expect(uint64_t bytes) {
    (void)bytes;
}
#endif
