#include "record/collector/samplers/preload/arena.h"

#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "core/base/array.h"
#include "record/collector/system.h"

/* How much of a live ring, and of a free one, stays in memory. A new page costs the thread a
 * page fault. */
enum { WARM_BYTES = 2 << 20, SPARE_BYTES = 64 << 10 };

static off_t ring_offset(uint32_t slot, uint64_t position) {
    return (off_t)(PTOP_HEADER_BYTES + slot * PTOP_RING_BYTES + position);
}

/* The limit on file sizes holds for a memfd too, however sparse. */
static bool set_size(int descriptor, struct ptop_error *err) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0)
        return PTOP_FAIL_SYSTEM(err, "read the file size limit");
    if (limit.rlim_max < PTOP_ARENA_BYTES)
        return PTOP_FAIL(err, PTOP_E_LIMIT, "no hard limit on the size of files",
                         "Set only the soft limit, with ulimit -S -f.",
                         "the hard file size limit (ulimit -f) forbids the recorder's shared "
                         "memory, which counts as a sparse file of %u GiB",
                         (unsigned)(PTOP_ARENA_BYTES >> 30) + 1);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    const bool sized = ftruncate(descriptor, (off_t)PTOP_ARENA_BYTES) == 0 ||
                       PTOP_FAIL_SYSTEM(err, "size the shared memory");
    setrlimit(RLIMIT_FSIZE, &limit);
    return sized;
}

static bool map_header(struct ptop_shared_memory *shared, struct ptop_error *err) {
    if (fcntl(shared->descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
        return PTOP_FAIL_SYSTEM(err, "seal the shared memory");
    /* Without the lock, programs join through the socket. */
    fcntl(shared->descriptor, F_SETLK, &(struct flock){.l_type = F_WRLCK});
    void *header =
        mmap(NULL, PTOP_HEADER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, shared->descriptor, 0);
    if (header == MAP_FAILED)
        return PTOP_FAIL_SYSTEM(err, "map the shared memory");
    shared->arena = header;
    return true;
}

bool ptop_shared_open(struct ptop_shared_memory *out, struct ptop_error *err) {
    *out = (struct ptop_shared_memory){memfd_create("ptop", MFD_CLOEXEC | MFD_ALLOW_SEALING), NULL};
    if (out->descriptor < 0)
        return PTOP_FAIL_SYSTEM(err, "create the shared memory");
    if (set_size(out->descriptor, err) && map_header(out, err))
        return true;
    ptop_close(&out->descriptor);
    return false;
}

static void punch(const struct ptop_shared_memory *shared, off_t start, off_t end) {
    if (start < end)
        fallocate(shared->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start,
                  end - start);
}

void ptop_shared_close(struct ptop_shared_memory *shared) {
    if (!shared->arena)
        return;
    /* Otherwise a program that outlives the recording would keep these pages. */
    punch(shared, ring_offset(0, 0), ring_offset(PTOP_SLOT_COUNT, 0));
    munmap(shared->arena, PTOP_HEADER_BYTES);
    shared->arena = NULL;
    ptop_close(&shared->descriptor);
}

bool ptop_ring_read(const struct ptop_shared_memory *shared, uint32_t slot, uint64_t position,
                    void *out, uint64_t bytes) {
    return pread(shared->descriptor, out, bytes, ring_offset(slot, position)) == (ssize_t)bytes;
}

void ptop_ring_release(const struct ptop_shared_memory *shared, uint32_t slot, uint64_t position,
                       uint64_t bytes) {
    const off_t page = sysconf(_SC_PAGESIZE);
    const off_t start = ring_offset(slot, PTOP_MAX(position, WARM_BYTES));
    const off_t end = ring_offset(slot, position + bytes);
    punch(shared, (start + page - 1) / page * page, end / page * page);
}

void ptop_slot_recycle(const struct ptop_shared_memory *shared, uint32_t slot, uint64_t reach) {
    if (reach > SPARE_BYTES)
        punch(shared, ring_offset(slot, SPARE_BYTES), ring_offset(slot + 1, 0));
    struct ptop_slot *fields = &shared->arena->slots[slot];
    const size_t first = offsetof(struct ptop_slot, flags);
    memset((char *)fields + first, 0, sizeof *fields - first);
    atomic_store_explicit(&fields->state, PTOP_SLOT_FREE, memory_order_release);
}
