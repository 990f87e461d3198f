#include "record/collector/python/prefetch.h"

#include <string.h>
#include <sys/uio.h>

#include "core/base/array.h"
#include "record/collector/python/exports.h"

enum { BLOCK_BYTES = PTOP_PREFETCH_BLOCK_BYTES };

/* The length of the list, if it lacks the block. */
static uint32_t find(const struct ptop_block_list *list, uint64_t block) {
    uint32_t row = 0;
    while (row < list->len && list->at[row] != block)
        row++;
    return row;
}

/* Stops at the first that cannot be read. */
static void fetch(struct ptop_prefetch *prefetch, const uint64_t *blocks, uint32_t count) {
    struct iovec remote[PTOP_PREFETCH_BLOCKS];
    size_t runs = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || blocks[i] != blocks[i - 1] + BLOCK_BYTES)
            remote[runs++] = (struct iovec){(void *)(uintptr_t)blocks[i], 0};
        remote[runs - 1].iov_len += BLOCK_BYTES;
    }
    const struct iovec local = {prefetch->bytes[prefetch->held.len], (size_t)count * BLOCK_BYTES};
    const ssize_t got = count ? process_vm_readv(prefetch->pid, &local, 1, remote, runs, 0) : 0;
    for (ssize_t i = 0; i < got / BLOCK_BYTES; i++)
        prefetch->held.at[prefetch->held.len++] = blocks[i];
}

static size_t read_blocks(void *context, void *to, uint64_t from, size_t bytes) {
    struct ptop_prefetch *prefetch = context;
    size_t done = 0;
    while (done < bytes) {
        const uint64_t offset = (from + done) % BLOCK_BYTES, block = from + done - offset;
        const uint32_t row = find(&prefetch->held, block);
        if (row == PTOP_PREFETCH_BLOCKS) {
            const struct ptop_python_memory direct = ptop_memory_of(prefetch->pid);
            return done + direct.read(direct.context, (char *)to + done, from + done, bytes - done);
        }
        if (row == prefetch->held.len)
            fetch(prefetch, &block, 1);
        if (row == prefetch->held.len)
            break;
        if (find(prefetch->used, block) == prefetch->used->len)
            prefetch->used->at[prefetch->used->len++] = block;
        const size_t part = PTOP_MIN(bytes - done, BLOCK_BYTES - offset);
        memcpy((char *)to + done, prefetch->bytes[row] + offset, part);
        done += part;
    }
    return done;
}

struct ptop_python_memory ptop_prefetch_memory(struct ptop_prefetch *prefetch, int32_t pid,
                                               struct ptop_block_list *blocks) {
    prefetch->pid = pid;
    prefetch->held.len = 0;
    prefetch->used = blocks;
    fetch(prefetch, blocks->at, blocks->len);
    blocks->len = 0;
    return (struct ptop_python_memory){read_blocks, prefetch};
}
