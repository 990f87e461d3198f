/* importers/formats/firefox/row.h: one row of a raw table, read with checks. A failure names the
 * cell. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_ROW_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_ROW_H

#include <math.h>

#include "importers/formats/firefox/table.h"

#define FIREFOX_HINT "Record or export the profile again."

struct row {
    const struct table *table;
    uint32_t index;
    struct ptop_error *err;
};

#define EACH_ROW(row, of_table, error) \
    for (struct row row = {of_table, 0, error}; row.index < row.table->length; row.index++)

/* Fails unless a table with rows has this column, in full. */
bool table_require(const struct table *table, uint32_t column, struct ptop_error *err);

void row_refuse(struct row row, uint32_t column, const char *expected, const char *format, ...)
    PTOP_PRINTF(4, 5);
#define ROW_REFUSE(row, ...) (row_refuse(row, __VA_ARGS__), false)

static inline struct cell row_cell(struct row row, uint32_t column) {
    return table_cell(row.table, column, row.index);
}

static inline bool row_is_null(struct row row, uint32_t column) {
    return cell_type(row_cell(row, column)) == CELL_NULL;
}

/* The failures of the readers below, which are inline because every sample goes through them. */
void row_refuse_number(struct row row, uint32_t column);
void row_refuse_index(struct row row, uint32_t column, const char *what, uint32_t count);

/* False when it is out of range. */
static inline bool nanoseconds_of(double milliseconds, int64_t *out) {
    const double nanoseconds = milliseconds * PTOP_NS_PER_MS;
    if (!(fabs(nanoseconds) < 0x1p63))
        return false;
    *out = (int64_t)(nanoseconds + (nanoseconds < 0 ? -0.5 : 0.5));
    return true;
}

/* A finite number; null gives `absent`. */
static inline bool row_number(struct row row, uint32_t column, double absent, double *out) {
    /* Sums of weights must stay finite too. */
    const double largest = 1e100;
    *out = row_is_null(row, column) ? absent : cell_number(row_cell(row, column));
    return fabs(*out) <= largest || (row_refuse_number(row, column), false);
}

/* Milliseconds, as nanoseconds. Null is an error. */
static inline bool row_time(struct row row, uint32_t column, int64_t *out) {
    return nanoseconds_of(cell_number(row_cell(row, column)), out) ||
           (row_refuse_number(row, column), false);
}

/* An index into `what`, which has `count` rows. Null and -1 give PTOP_NO_ROW, if `optional`. */
static inline bool row_index(struct row row, uint32_t column, const char *what, uint32_t count,
                             bool optional, uint32_t *out) {
    const double number = cell_number(row_cell(row, column));
    /* Adding 2^52 leaves an integer in the low bits, and any other number fails one test. */
    const struct cell raised = {number + 0x1p52};
    const uint64_t index = cell_bits(raised) - cell_bits((struct cell){0x1p52});
    *out = (uint32_t)index;
    if (index < count && cell_number(raised) - 0x1p52 == number)
        return true;
    *out = PTOP_NO_ROW;
    return (optional && (row_is_null(row, column) || number == -1)) ||
           (row_refuse_index(row, column, what, count), false);
}

/* An index into the strings; an optional one that is absent gives the empty string. */
static inline bool row_string(struct row row, uint32_t column,
                              const struct ptop_string_list *strings, bool optional,
                              ptop_string_id *out) {
    uint32_t index;
    TRY(row_index(row, column, "strings", strings->len, optional, &index));
    *out = index == PTOP_NO_ROW ? (ptop_string_id){0} : strings->at[index];
    return true;
}

/* These two are for what only describes a row, so anything unfit counts as absent. */
static inline uint32_t row_count(struct row row, uint32_t column) {
    const double number = cell_number(row_cell(row, column));
    return number >= 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
}

ptop_string_id row_text(struct row row, uint32_t column);

#endif
