#include "importers/formats/ptop/block.h"

#include <stdlib.h>

#include "importers/encoding/varint.h"
#include "importers/formats/ptop/chunk.h"

#define AS_COLUMN(name, type) {#name, CELL_##type},
#define AS_LAYOUT(NAME, name, columns) \
    {#name, sizeof(struct name##_row) / sizeof(uint64_t), {columns}},
const struct native_layout native_layouts[TABLE_COUNT] = {NATIVE_TABLES(AS_LAYOUT, AS_COLUMN)};

enum coding { CODING_PLAIN, CODING_DELTA, CODING_RUNS, CODING_TEXT };
enum { SHORTEST_USEFUL_RUN = 4 };

/* One column of a block's cells. */
struct column {
    uint64_t *first;
    size_t stride, end;
    bool is_constant; /* false unless it is known to be */
};

static struct column column_of(const struct native_block *block, uint64_t number) {
    const size_t width = native_layouts[block->table].width;
    return (struct column){block->cells.at + number, width, width * block->rows, false};
}

static bool append_varint(struct ptop_buffer *out, uint64_t value, struct ptop_error *err) {
    char bytes[PTOP_LONGEST_VARINT];
    const size_t len = (size_t)(ptop_put_varint(bytes, value) - bytes);
    return ptop_buffer_append(out, (struct ptop_text){bytes, len}, err);
}

static bool append_sized(struct ptop_buffer *out, struct ptop_text bytes, struct ptop_error *err) {
    return append_varint(out, bytes.len, err) && ptop_buffer_append(out, bytes, err);
}

/* Most columns of a block of events are constant, and this is the quickest way to see it. */
static bool is_constant(struct column column) {
    enum { ROWS_AT_ONCE = 4 };
    const uint64_t *cells = column.first, value = *cells;
    const size_t step = column.stride;
    size_t i = 0;
    for (; i + ROWS_AT_ONCE * step <= column.end; i += ROWS_AT_ONCE * step)
        if ((cells[i] ^ value) | (cells[i + step] ^ value) | (cells[i + 2 * step] ^ value) |
            (cells[i + 3 * step] ^ value))
            return false;
    for (; i < column.end; i += step)
        if (cells[i] != value)
            return false;
    return true;
}

static size_t count_runs(struct column column, size_t enough) {
    size_t runs = 1;
    for (size_t i = column.stride; i < column.end && runs < enough; i += column.stride)
        runs += column.first[i] != column.first[i - column.stride];
    return runs;
}

static char *put_runs(char *at, struct column column) {
    if (column.is_constant)
        return ptop_put_varint(ptop_put_varint(at, *column.first), column.end / column.stride);
    for (size_t i = 0; i < column.end;) {
        const uint64_t value = column.first[i];
        uint64_t count = 0;
        for (; i < column.end && column.first[i] == value; i += column.stride)
            count++;
        at = ptop_put_varint(ptop_put_varint(at, value), count);
    }
    return at;
}

static char *put_numbers(char *at, struct column column, enum coding coding) {
    if (coding == CODING_RUNS)
        return put_runs(at, column);
    uint64_t previous = 0;
    for (size_t i = 0; i < column.end; i += column.stride) {
        const uint64_t value = column.first[i], step = value - previous;
        at = ptop_put_varint(at, coding == CODING_PLAIN ? value : step << 1 ^ -(step >> 63));
        previous = value;
    }
    return at;
}

static bool code_cells(const struct native_block *block, struct column column, enum coding coding,
                       struct ptop_buffer *out, struct ptop_error *err) {
    if (coding == CODING_TEXT) {
        for (size_t i = 0; i < column.end; i += column.stride)
            TRY(append_sized(out, native_block_text(block, column.first[i]), err));
        return true;
    }
    TRY(ptop_buffer_reserve(out, ((size_t)block->rows + 1) * PTOP_LONGEST_VARINT, err));
    out->len = (size_t)(put_numbers(out->at + out->len, column, coding) - out->at);
    return true;
}

static enum coding usual_coding(enum cell_type type) {
    return type == CELL_TEXT                           ? CODING_TEXT
           : type == CELL_SERIAL || type <= CELL_STACK ? CODING_DELTA
                                                       : CODING_PLAIN;
}

/* The first column is always written out in full, so that a block has a byte for each row.
 * The end of `out` is borrowed for the cells, whose size must come before them. */
static bool encode_column(struct native_block *block, unsigned number, struct ptop_buffer *out,
                          struct ptop_error *err) {
    struct column column = column_of(block, number);
    enum coding coding = usual_coding(native_layouts[block->table].columns[number].type);
    if (number > 0) {
        const size_t most_runs = block->rows / SHORTEST_USEFUL_RUN;
        column.is_constant = is_constant(column);
        const size_t runs = column.is_constant ? 1 : count_runs(column, most_runs + 2);
        if (runs == 1 && *column.first == 0)
            return true;
        if (runs <= most_runs && coding != CODING_TEXT)
            coding = CODING_RUNS;
    }
    const size_t start = out->len;
    TRY(code_cells(block, column, coding, out, err));
    const struct ptop_text cells = ptop_text_slice(ptop_buffer_text(out), start, out->len);
    out->len = start;
    return append_varint(&block->columns, number, err) &&
           append_varint(&block->columns, coding, err) && append_sized(&block->columns, cells, err);
}

bool native_block_encode(struct native_block *block, struct ptop_buffer *out,
                         struct ptop_error *err) {
    block->columns.len = 0;
    TRY(append_varint(&block->columns, block->rows, err));
    for (unsigned number = 0; number < native_layouts[block->table].width; number++)
        TRY(encode_column(block, number, out, err));
    return append_varint(out, block->table, err) &&
           append_sized(out, ptop_buffer_text(&block->columns), err);
}

static inline bool take_varint(struct ptop_text *bytes, uint64_t *out) {
    if (bytes->len && (uint8_t)*bytes->at < 0x80) {
        *out = (uint8_t)*bytes->at++;
        bytes->len--;
        return true;
    }
    uint64_t value = 0;
    for (size_t i = 0; i < bytes->len && i < PTOP_LONGEST_VARINT; i++) {
        const uint8_t byte = (uint8_t)bytes->at[i];
        value |= (uint64_t)(byte & 0x7F) << (7 * i);
        if (byte < 0x80) {
            *bytes = ptop_text_slice(*bytes, i + 1, bytes->len);
            *out = value;
            return i < PTOP_LONGEST_VARINT - 1 || byte <= 1;
        }
    }
    return false;
}

static bool take_sized(struct ptop_text *bytes, struct ptop_text *out) {
    uint64_t size;
    TRY(take_varint(bytes, &size) && size <= bytes->len);
    *out = ptop_text_slice(*bytes, 0, (size_t)size);
    *bytes = ptop_text_slice(*bytes, (size_t)size, bytes->len);
    return true;
}

static bool take_runs(struct ptop_text bytes, struct column column) {
    for (size_t i = 0; i < column.end;) {
        uint64_t value, count;
        TRY(take_varint(&bytes, &value) && take_varint(&bytes, &count) && count > 0 &&
            count <= BLOCK_MOST_ROWS && i + (count - 1) * column.stride < column.end);
        for (; count; count--, i += column.stride)
            column.first[i] = value;
    }
    return bytes.len == 0;
}

static bool take_numbers(struct ptop_text bytes, struct column column, uint64_t coding) {
    if (coding != CODING_PLAIN && coding != CODING_DELTA)
        return coding == CODING_RUNS && take_runs(bytes, column);
    uint64_t value = 0, number;
    for (size_t i = 0; i < column.end; i += column.stride) {
        TRY(take_varint(&bytes, &number));
        value = coding == CODING_PLAIN ? number : value + (number >> 1 ^ -(number & 1));
        column.first[i] = value;
    }
    return bytes.len == 0;
}

/* The block has room for the texts. */
static bool take_texts(struct ptop_text bytes, struct column column, struct native_block *block) {
    for (size_t i = 0; i < column.end; i += column.stride) {
        TRY(take_sized(&bytes, &block->texts.at[block->texts.len]));
        column.first[i] = ++block->texts.len;
    }
    return bytes.len == 0;
}

static bool decode_columns(struct ptop_text bytes, struct native_block *block,
                           struct ptop_error *err) {
    const struct native_layout *layout = &native_layouts[block->table];
    for (uint64_t lowest = 0, number, coding; bytes.len; lowest = number + 1) {
        struct ptop_text cells;
        if (!take_varint(&bytes, &number) || number < lowest || number == UINT64_MAX ||
            !take_varint(&bytes, &coding) || !take_sized(&bytes, &cells))
            return NATIVE_DAMAGE(err, "a %s block has a malformed column", layout->name);
        if (number >= layout->width)
            continue;
        const struct column column = column_of(block, number);
        const bool is_text = layout->columns[number].type == CELL_TEXT;
        TRY(!is_text || PTOP_RESERVE(&block->texts, (size_t)block->texts.len + block->rows, err));
        if (is_text ? coding != CODING_TEXT || !take_texts(cells, column, block)
                    : !take_numbers(cells, column, coding))
            return NATIVE_DAMAGE(err, "the column %s of a %s block is malformed",
                                 layout->columns[number].name, layout->name);
    }
    return true;
}

bool native_block_decode(struct ptop_text *content, struct native_block *block,
                         struct ptop_error *err) {
    uint64_t table, rows;
    struct ptop_text bytes;
    block->rows = block->texts.len = 0;
    if (!take_varint(content, &table) || !take_sized(content, &bytes))
        return NATIVE_DAMAGE(err, "a block runs past its chunk");
    if (table >= TABLE_COUNT)
        return true;
    if (!take_varint(&bytes, &rows) || rows == 0 || rows > BLOCK_MOST_ROWS || rows > bytes.len)
        return NATIVE_DAMAGE(err, "a %s block has an impossible number of rows",
                             native_layouts[table].name);
    const size_t cells = (size_t)rows * native_layouts[table].width;
    TRY(PTOP_RESERVE(&block->cells, cells, err));
    memset(block->cells.at, 0, cells * sizeof *block->cells.at);
    block->table = (enum native_table)table;
    block->rows = (uint32_t)rows;
    return decode_columns(bytes, block, err);
}

void native_block_free(struct native_block *block) {
    free(block->cells.at);
    free(block->texts.at);
    ptop_buffer_free(&block->columns);
}
