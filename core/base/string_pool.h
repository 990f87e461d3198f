/* core/base/string_pool.h: an arena for strings, which never move and are freed together. A zeroed
 * pool is empty. */
#ifndef PTOP_CORE_BASE_STRING_POOL_H
#define PTOP_CORE_BASE_STRING_POOL_H

#include "core/base/array.h"

struct ptop_string_pool {
    PTOP_ARRAY(char *) pages;
    char *free_at;
    size_t free_bytes;
};

/* Zeroed bytes, not aligned. NULL on failure. */
char *ptop_string_pool_take(struct ptop_string_pool *pool, size_t size, struct ptop_error *err);
void ptop_string_pool_free(struct ptop_string_pool *pool);

#endif
