#include "importers/formats/firefox/row.h"

#include <inttypes.h>

bool table_require(const struct table *table, uint32_t column, struct ptop_error *err) {
    const struct cells *cells = &table->columns[column];
    if (!table->length || (cells->present && (table->by_rows || cells->len >= table->length)))
        return true;
    const char *name = table->layout->names[column], *expected = "the column, with a cell a row";
    if (!cells->present) {
        ptop_error_set(err, PTOP_E_INVALID, expected, FIREFOX_HINT,
                       "the table has no column \"%s\"", name);
    } else {
        ptop_error_set(err, PTOP_E_INVALID, expected, FIREFOX_HINT,
                       "the column has %" PRIu32 " of the table's %" PRIu32 " rows", cells->len,
                       table->length);
        ptop_error_prepend(err, "/%s", name);
    }
    ptop_error_prepend(err, "%s", table->path);
    return false;
}

void row_refuse(struct row row, uint32_t column, const char *expected, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ptop_error_vset(row.err, PTOP_E_INVALID, expected, FIREFOX_HINT, format, arguments);
    va_end(arguments);
    const struct table *table = row.table;
    if (table->by_rows)
        ptop_error_prepend(row.err, "%s/data/%" PRIu32 "/%d", table->path, row.index,
                           table->columns[column].position);
    else if (table->path)
        ptop_error_prepend(row.err, "%s/%s/%" PRIu32, table->path, table->layout->names[column],
                           row.index);
}

void row_refuse_number(struct row row, uint32_t column) {
    static const char *const found[] = {"too large", "null", "a string", "an object",
                                        "an array or an object"};
    row_refuse(row, column, "a number", "%s is %s, where a number belongs",
               row.table->layout->names[column], found[cell_type(row_cell(row, column))]);
}

void row_refuse_index(struct row row, uint32_t column, const char *what, uint32_t count) {
    const struct cell cell = row_cell(row, column);
    if (cell_type(cell) != CELL_NUMBER)
        row_refuse_number(row, column);
    else
        row_refuse(row, column, "an index within the table that it refers to",
                   "%s is %.15g, but there are %" PRIu32 " %s", row.table->layout->names[column],
                   cell_number(cell), count, what);
}

ptop_string_id row_text(struct row row, uint32_t column) {
    const struct cell cell = row_cell(row, column);
    return (ptop_string_id){cell_type(cell) == CELL_STRING ? (uint32_t)cell_id(cell) : 0};
}
