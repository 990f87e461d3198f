#include "core/base/string_pool.h"

#include <stdlib.h>

enum { PAGE_BYTES = 64 * 1024 };

char *ptop_string_pool_take(struct ptop_string_pool *pool, size_t size, struct ptop_error *err) {
    if (size > pool->free_bytes) {
        const bool alone = size > PAGE_BYTES / 4;
        char *page;
        if (!PTOP_RESERVE(&pool->pages, (size_t)pool->pages.len + 1, err) ||
            !PTOP_NEW(page, alone ? size : PAGE_BYTES, err))
            return NULL;
        pool->pages.at[pool->pages.len++] = page;
        if (alone)
            return page;
        pool->free_at = page;
        pool->free_bytes = PAGE_BYTES;
    }
    pool->free_at += size;
    pool->free_bytes -= size;
    return pool->free_at - size;
}

void ptop_string_pool_free(struct ptop_string_pool *pool) {
    for (uint32_t i = 0; i < pool->pages.len; i++)
        free(pool->pages.at[i]);
    free(pool->pages.at);
}
