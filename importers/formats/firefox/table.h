/* importers/formats/firefox/table.h: a table of either format, held raw until what it refers to is
 * read. Gecko writes {schema, data: rows}; a processed file writes parallel arrays and a length. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_TABLE_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_TABLE_H

#include "importers/encoding/json/scanner.h"
#include "importers/formats/import.h"

enum { TABLE_MOST_COLUMNS = 12 };

/* A number, or any other value in the bits of a NaN, so that a cell takes eight bytes. */
struct cell {
    double value;
};

enum cell_type { CELL_NUMBER, CELL_NULL, CELL_STRING, CELL_PAYLOAD, CELL_OTHER };

struct cells {
    struct cell *at;
    uint32_t len, cap;
    bool present;
    uint8_t position; /* in a Gecko row */
};

struct table_layout {
    const char *names[TABLE_MOST_COLUMNS]; /* the columns to keep; an enum numbers them */
    bool has_payloads;                     /* whether an object in a cell is worth keeping */
    bool is_short_lived;
};

enum weight_type { WEIGHS_SAMPLES, WEIGHS_MILLISECONDS, WEIGHS_BYTES };

/* A zeroed table is absent, and has no rows. */
struct table {
    const struct table_layout *layout;
    char *path; /* its JSON pointer */
    uint32_t length;
    bool by_rows;
    enum weight_type weight_type;
    struct cells columns[TABLE_MOST_COLUMNS];
};

/* A null leaves the table absent. Free it even on failure. */
bool table_read(struct ptop_json *json, const struct ptop_import *import,
                const struct table_layout *layout, struct table *table);
void table_free(struct table *table);

/* For a table that is made, not read. */
bool table_append(struct table *table, uint32_t column, double number, struct ptop_error *err);

static inline bool table_has(const struct table *table, uint32_t column) {
    return table->columns[column].present;
}

enum { CELL_TAG_SHIFT = 48, CELL_FIRST_TAG = 0xFFF8 };

static inline struct cell cell_tagged(enum cell_type type, uint64_t value) {
    const uint64_t bits = (uint64_t)(CELL_FIRST_TAG + type) << CELL_TAG_SHIFT | value;
    struct cell cell;
    memcpy(&cell, &bits, sizeof cell);
    return cell;
}

static inline uint64_t cell_bits(struct cell cell) {
    uint64_t bits;
    memcpy(&bits, &cell, sizeof bits);
    return bits;
}

static inline enum cell_type cell_type(struct cell cell) {
    const uint32_t tag = (uint32_t)(cell_bits(cell) >> CELL_TAG_SHIFT);
    return tag > CELL_FIRST_TAG ? (enum cell_type)(tag - CELL_FIRST_TAG) : CELL_NUMBER;
}

/* A string's or a payload's id. */
static inline uint64_t cell_id(struct cell cell) {
    return cell_bits(cell) & ((UINT64_C(1) << CELL_TAG_SHIFT) - 1);
}

static inline double cell_number(struct cell cell) {
    return cell.value;
}

/* A cell that the file leaves out is null. */
static inline struct cell table_cell(const struct table *table, uint32_t column, uint32_t row) {
    const struct cells *cells = &table->columns[column];
    return row < cells->len ? cells->at[row] : cell_tagged(CELL_NULL, 0);
}

#endif
