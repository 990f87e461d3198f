#include "importers/formats/firefox/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/formats/firefox/slabs.h"
#include "importers/io/memory_hints.h"

enum { MOST_POSITIONS = PTOP_JSON_WIDEST_ROW };

struct reading {
    struct ptop_json *json;
    const struct ptop_import *import;
    struct table *table;
    /* Gecko rows. The schema may follow them; then every position is kept until it comes. */
    bool has_schema, wanted[MOST_POSITIONS];
    struct cells by_position[MOST_POSITIONS];
    uint32_t rows, width; /* no position from `width` on is wanted */
    double stated_length; /* negative when the table has none */
};

static struct cell cell_of(double number) {
    return isnan(number) ? cell_tagged(CELL_NULL, 0) : (struct cell){number};
}

/* For the scanner to put in place of a null. */
static double null_number(void) {
    return cell_number(cell_tagged(CELL_NULL, 0));
}

static bool read_cell(const struct reading *reading, struct cell *out) {
    struct ptop_json *json = reading->json;
    const enum ptop_json_type type = ptop_json_peek(json);
    struct ptop_text text;
    if (type == PTOP_JSON_NUMBER) {
        double number;
        TRY(ptop_json_number(json, &number));
        *out = cell_of(number);
    } else if (type == PTOP_JSON_BOOLEAN) {
        bool truth;
        TRY(ptop_json_boolean(json, &truth));
        *out = cell_of(truth);
    } else if (type == PTOP_JSON_STRING) {
        ptop_string_id id;
        TRY(ptop_json_string(json, &text) &&
            ptop_intern_string(reading->import->profile, text, &id, json->err));
        *out = cell_tagged(CELL_STRING, id.i);
    } else if (type == PTOP_JSON_OBJECT && reading->table->layout->has_payloads) {
        ptop_payload_id id;
        TRY(ptop_json_raw(json, &text) &&
            ptop_add_payload(reading->import->profile, text, &id, json->err));
        *out = cell_tagged(CELL_PAYLOAD, id.i);
    } else {
        TRY(ptop_json_skip(json));
        *out = cell_tagged(type == PTOP_JSON_NULL ? CELL_NULL : CELL_OTHER, 0);
    }
    return true;
}

static inline bool put_cell(struct cells *cells, uint32_t row, struct cell cell,
                            struct ptop_error *err) {
    TRY(PTOP_RESERVE(cells, (size_t)row + 1, err));
    for (uint32_t gap = cells->len; gap < row; gap++)
        cells->at[gap] = cell_tagged(CELL_NULL, 0);
    cells->at[row] = cell;
    cells->len = row + 1;
    return true;
}

/* Samples leave their cells at once, so room to spare costs nothing, and saves much copying. */
static bool make_room(const struct reading *reading, struct cells *cells, uint32_t row) {
    enum { FEW_ROWS = 64, MANY_ROWS = 65536 };
    const bool is_long = reading->table->layout->is_short_lived && row >= FEW_ROWS;
    return PTOP_RESERVE(cells, PTOP_MAX((size_t)row + 1, is_long ? MANY_ROWS : 0),
                        reading->json->err);
}

/* Reads the items of the array that follow its first one. */
static bool read_rest_of_column(const struct reading *reading, struct cells *cells) {
    struct ptop_json *json = reading->json;
    for (;;) {
        TRY(make_room(reading, cells, cells->len));
        cells->len += (uint32_t)ptop_json_take_numbers(
            json, null_number(), (double *)&cells->at[cells->len], cells->cap - cells->len);
        struct cell cell;
        if (!ptop_json_next_item(json))
            return !json->failed;
        TRY(read_cell(reading, &cell) && put_cell(cells, cells->len, cell, json->err));
    }
}

static uint32_t find_column(const struct table_layout *layout, struct ptop_text name) {
    uint32_t column = 0;
    while (column < TABLE_MOST_COLUMNS &&
           !(layout->names[column] && ptop_text_is(name, layout->names[column])))
        column++;
    return column;
}

static bool read_schema(struct reading *reading) {
    struct ptop_json *json = reading->json;
    reading->has_schema = reading->table->by_rows = true;
    TRY(ptop_json_enter_object(json));
    for (struct ptop_text name; ptop_json_next_key(json, &name);) {
        const uint32_t column = find_column(reading->table->layout, name);
        double position;
        if (column == TABLE_MOST_COLUMNS) {
            TRY(ptop_json_skip(json));
            continue;
        }
        TRY(ptop_json_number(json, &position));
        if (!(position >= 0 && position < MOST_POSITIONS) || position != floor(position) ||
            reading->wanted[(size_t)position])
            return PTOP_JSON_REFUSE(json, "a position of its own, from 0 to 31, for each column",
                                    "the schema puts a column at %g", position);
        reading->wanted[(size_t)position] = true;
        reading->width = PTOP_MAX(reading->width, (uint32_t)position + 1);
        reading->table->columns[column].present = true;
        reading->table->columns[column].position = (uint8_t)position;
    }
    return !json->failed;
}

static bool read_row(struct reading *reading) {
    struct ptop_json *json = reading->json;
    TRY(ptop_json_enter_array(json));
    double numbers[MOST_POSITIONS];
    const size_t plain = ptop_json_take_numbers(json, NAN, numbers, MOST_POSITIONS);
    for (size_t position = 0; position < plain || ptop_json_next_item(json); position++) {
        struct cell cell = cell_of(position < plain ? numbers[position] : 0);
        if (position < MOST_POSITIONS && (reading->wanted[position] || !reading->has_schema))
            TRY((position < plain || read_cell(reading, &cell)) &&
                put_cell(&reading->by_position[position], reading->rows, cell, json->err));
        else
            TRY(position < plain || ptop_json_skip(json));
    }
    if (reading->rows == PTOP_MAX_ROWS)
        return PTOP_JSON_REFUSE(json, "at most 4,294,967,294 rows", "the table is too long");
    reading->rows++;
    return !json->failed;
}

/* Takes the rows that follow, for as long as they hold only numbers and nulls. */
static bool take_plain_rows(struct reading *reading) {
    double *columns[MOST_POSITIONS] = {0};
    uint32_t room = PTOP_MAX_ROWS - reading->rows;
    for (uint32_t position = 0; position < reading->width; position++) {
        struct cells *cells = &reading->by_position[position];
        if (!reading->wanted[position])
            continue;
        TRY(make_room(reading, cells, reading->rows) &&
            put_cell(cells, reading->rows, cell_tagged(CELL_NULL, 0), reading->json->err));
        columns[position] = (double *)&cells->at[reading->rows];
        room = PTOP_MIN(room, cells->cap - reading->rows);
    }
    reading->rows +=
        (uint32_t)ptop_json_take_rows(reading->json, null_number(), columns, reading->width, room);
    for (uint32_t position = 0; position < reading->width; position++)
        if (columns[position])
            reading->by_position[position].len = reading->rows;
    return true;
}

static bool read_slab(const struct reading *reading, struct cells *cells) {
    struct ptop_json *json = reading->json;
    const struct ptop_slabs *slabs = reading->import->slabs;
    struct ptop_text key;
    double index = -1;
    TRY(ptop_json_enter_object(json));
    if (ptop_json_next_key(json, &key) && ptop_text_is(key, "$s"))
        TRY(ptop_json_number(json, &index));
    if (!(index >= 0 && index < slabs->count) || ptop_json_next_key(json, &key))
        return PTOP_JSON_REFUSE(json, "an array, or {\"$s\": N} for one of the container's slabs",
                                "the column is an object that names no slab");
    const struct slab slab = slabs_get(slabs, (uint32_t)index);
    TRY(!json->failed && PTOP_RESERVE(cells, slab.items, json->err));
    for (cells->len = 0; cells->len < slab.items; cells->len++)
        cells->at[cells->len] = cell_of(slab_item(&slab, cells->len));
    return true;
}

/* `cells` is NULL for a table that has no column of this name. "data" is Gecko's rows, but in a
 * processed file it is the column of marker payloads. */
static bool read_array(struct reading *reading, struct cells *cells, bool may_be_rows) {
    struct ptop_json *json = reading->json;
    const enum ptop_json_type type = ptop_json_peek(json);
    if (type == PTOP_JSON_NULL && !may_be_rows)
        return ptop_json_skip(json);
    if (cells && type == PTOP_JSON_OBJECT && reading->import->slabs)
        return cells->present = read_slab(reading, cells);

    TRY(ptop_json_enter_array(json));
    bool more = ptop_json_next_item(json);
    if (!cells || (may_be_rows &&
                   (reading->has_schema || (more && ptop_json_peek(json) == PTOP_JSON_ARRAY)))) {
        const bool may_be_plain = reading->has_schema && !reading->table->layout->has_payloads;
        reading->table->by_rows = true;
        for (; more; more = ptop_json_next_item(json))
            TRY(read_row(reading) && (!may_be_plain || take_plain_rows(reading)));
    } else {
        cells->present = true;
        cells->len = 0;
        struct cell first;
        TRY(!more || (read_cell(reading, &first) && put_cell(cells, 0, first, json->err) &&
                      read_rest_of_column(reading, cells)));
    }
    return !json->failed;
}

static bool read_weight_type(struct ptop_json *json, enum weight_type *out) {
    struct ptop_text name;
    TRY(ptop_json_string(json, &name));
    *out = ptop_text_is(name, "tracing-ms") ? WEIGHS_MILLISECONDS
           : ptop_text_is(name, "bytes")    ? WEIGHS_BYTES
                                            : WEIGHS_SAMPLES;
    return true;
}

static bool read_member(struct reading *reading, struct ptop_text key) {
    struct ptop_json *json = reading->json;
    struct table *table = reading->table;
    const uint32_t column = find_column(table->layout, key);
    struct cells *cells = column < TABLE_MOST_COLUMNS ? &table->columns[column] : NULL;
    if (ptop_text_is(key, "schema"))
        return read_schema(reading);
    if (cells || ptop_text_is(key, "data"))
        return read_array(reading, cells, ptop_text_is(key, "data"));
    if (ptop_text_is(key, "length"))
        return ptop_json_number(json, &reading->stated_length) &&
               (reading->stated_length >= 0 ||
                PTOP_JSON_REFUSE(json, "a count of rows", "the table's length is negative"));
    if (ptop_text_is(key, "weightType") && ptop_json_peek(json) == PTOP_JSON_STRING)
        return read_weight_type(json, &table->weight_type);
    return ptop_json_skip(json);
}

static bool settle_rows(struct reading *reading) {
    struct table *table = reading->table;
    if (reading->rows && !reading->has_schema)
        return PTOP_JSON_REFUSE(reading->json, "a schema beside the rows",
                                "the table has rows but no schema");
    table->length = reading->rows;
    for (uint32_t column = 0; column < TABLE_MOST_COLUMNS; column++) {
        struct cells *cells = &table->columns[column];
        if (!cells->present)
            continue;
        struct cells *read = &reading->by_position[cells->position];
        free(cells->at);
        *cells = (struct cells){read->at, read->len, read->cap, true, cells->position};
        *read = (struct cells){0};
    }
    return true;
}

static bool settle_columns(const struct reading *reading) {
    struct table *table = reading->table;
    for (uint32_t column = 0; column < TABLE_MOST_COLUMNS; column++)
        table->length = PTOP_MAX(table->length, table->columns[column].len);
    if (reading->stated_length > table->length)
        return PTOP_JSON_REFUSE(reading->json, "columns as long as the table's length",
                                "the table's length is %.0f, but its longest column has %" PRIu32
                                " rows",
                                reading->stated_length, table->length);
    if (reading->stated_length >= 0)
        table->length = (uint32_t)reading->stated_length;
    return true;
}

bool table_read(struct ptop_json *json, const struct ptop_import *import,
                const struct table_layout *layout, struct table *table) {
    table_free(table);
    if (ptop_json_peek(json) == PTOP_JSON_NULL)
        return ptop_json_skip(json);
    ptop_memory_note_input(json->start_offset);
    struct ptop_error place;
    ptop_json_locate(json, &place);
    table->layout = layout;
    table->path = ptop_text_copy(ptop_text_of(place.path), json->err);

    struct reading reading = {.json = json, .import = import, .table = table, .stated_length = -1};
    bool ok = table->path && ptop_json_enter_object(json);
    for (struct ptop_text key; ok && ptop_json_next_key(json, &key);)
        ok = read_member(&reading, key);
    ok = ok && !json->failed && (table->by_rows ? settle_rows(&reading) : settle_columns(&reading));
    for (size_t position = 0; position < MOST_POSITIONS; position++)
        free(reading.by_position[position].at);
    return ok;
}

void table_free(struct table *table) {
    for (uint32_t column = 0; column < TABLE_MOST_COLUMNS; column++)
        free(table->columns[column].at);
    free(table->path);
    *table = (struct table){0};
}

bool table_append(struct table *table, uint32_t column, double number, struct ptop_error *err) {
    struct cells *cells = &table->columns[column];
    TRY(PTOP_PUSH(cells, err, cell_of(number)));
    cells->present |= !isnan(number);
    table->length = PTOP_MAX(table->length, cells->len);
    return true;
}
