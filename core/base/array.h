/* core/base/array.h: growable arrays and column tables. A zeroed one is empty and ready for use.
 * A failed growth leaves the contents as they were. */
#ifndef PTOP_CORE_BASE_ARRAY_H
#define PTOP_CORE_BASE_ARRAY_H

#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"

#define PTOP_COUNT(array) (sizeof(array) / sizeof *(array))
#define PTOP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PTOP_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Rows are numbered in 32 bits; the largest number is kept free to mean "none". */
#define PTOP_NO_ROW UINT32_MAX
#define PTOP_MAX_ROWS (UINT32_MAX - 1)

struct ptop_column {
    void *pointer; /* the address of the column's pointer; NULL for a column that is left out */
    size_t item_size;
};
#define PTOP_COLUMN(column) \
    { &(column), sizeof *(column) }
/* An optional column grows with the table only after it has been allocated. */
#define PTOP_OPTIONAL_COLUMN(column) \
    { (column) ? &(column) : NULL, sizeof *(column) }

bool ptop_columns_grow(uint32_t *cap, size_t need, const struct ptop_column *columns, size_t count,
                       struct ptop_error *err);

/* Makes room for `need` rows in a struct that has `cap` and the listed columns. */
#define PTOP_TABLE_RESERVE(table, need, err, ...)                                \
    ((need) <= (table)->cap ||                                                   \
     ptop_columns_grow(&(table)->cap, need, (struct ptop_column[]){__VA_ARGS__}, \
                       PTOP_COUNT(((struct ptop_column[]){__VA_ARGS__})), err))

#define PTOP_ARRAY(type)   \
    struct {               \
        type *at;          \
        uint32_t len, cap; \
    }
#define PTOP_RESERVE(array, need, err) \
    PTOP_TABLE_RESERVE(array, need, err, PTOP_COLUMN((array)->at))
#define PTOP_PUSH(array, err, ...)                         \
    (PTOP_RESERVE(array, (size_t)(array)->len + 1, err) && \
     ((array)->at[(array)->len] = (__VA_ARGS__), (array)->len++, true))

/* Zeroed memory; never NULL on success, even for no items. */
void *ptop_allocate(size_t count, size_t item_size, struct ptop_error *err);
#define PTOP_NEW(pointer, count, err) \
    (((pointer) = ptop_allocate(count, sizeof *(pointer), err)) != NULL)

#endif
