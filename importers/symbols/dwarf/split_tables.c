#include "importers/symbols/dwarf/split_tables.h"

#include <dwarf.h>

#include "importers/symbols/bytes.h"

/* An index has a header, a hash table of ids, the row of each, the section of each column, and
 * then a table of offsets and one of sizes. */
enum { INDEX_HEADER_BYTES = 16, ID_BYTES = 8, CELL_BYTES = 4, MOST_COLUMNS = 16 };

/* As DWARF 5 numbers them. Version 2 of the index has macros in the place of range lists. */
enum { COLUMN_INFO = 1, COLUMN_ABBREVIATIONS = 3, COLUMN_STRING_OFFSETS = 6, COLUMN_RANGES = 8 };

static bool find_row(struct ptop_text index, uint64_t slots, uint64_t unit_id, uint64_t *row) {
    const uint64_t mask = slots - 1, step = (unit_id >> 32 & mask) | 1;
    const uint64_t rows_at = INDEX_HEADER_BYTES + slots * ID_BYTES;
    for (uint64_t tries = 0, slot = unit_id & mask; tries < slots;
         tries++, slot = (slot + step) & mask) {
        uint64_t id;
        TRY(ptop_bytes_read(index, INDEX_HEADER_BYTES + slot * ID_BYTES, ID_BYTES, &id) &&
            ptop_bytes_read(index, rows_at + slot * CELL_BYTES, CELL_BYTES, row) && *row != 0);
        if (id == unit_id)
            return true;
    }
    return false;
}

static struct ptop_text *section_of_column(struct ptop_split_sections *sections, uint64_t column,
                                           uint64_t version) {
    switch (column) {
    case COLUMN_INFO:
        return &sections->at[PTOP_SPLIT_INFO];
    case COLUMN_ABBREVIATIONS:
        return &sections->at[PTOP_SPLIT_ABBREVIATIONS];
    case COLUMN_STRING_OFFSETS:
        return &sections->at[PTOP_SPLIT_STRING_OFFSETS];
    default:
        return column == COLUMN_RANGES && version == 5 ? &sections->at[PTOP_SPLIT_RANGES] : NULL;
    }
}

bool ptop_package_narrow(struct ptop_text index, uint64_t unit_id,
                         struct ptop_split_sections *sections) {
    uint64_t version, columns, units, slots, row;
    struct ptop_text header = index;
    TRY(ptop_bytes_take(&header, CELL_BYTES, &version) && (version == 2 || version == 5) &&
        ptop_bytes_take(&header, CELL_BYTES, &columns) && columns <= MOST_COLUMNS &&
        ptop_bytes_take(&header, CELL_BYTES, &units) &&
        ptop_bytes_take(&header, CELL_BYTES, &slots) &&
        slots <= index.len / (ID_BYTES + CELL_BYTES) && find_row(index, slots, unit_id, &row) &&
        row <= units);
    const struct ptop_text cells = ptop_bytes_from(header, slots * (ID_BYTES + CELL_BYTES));
    for (uint64_t i = 0; i < columns; i++) {
        uint64_t column, offset, size;
        TRY(ptop_bytes_read(cells, i * CELL_BYTES, CELL_BYTES, &column) &&
            ptop_bytes_read(cells, (row * columns + i) * CELL_BYTES, CELL_BYTES, &offset) &&
            ptop_bytes_read(cells, ((units + row) * columns + i) * CELL_BYTES, CELL_BYTES, &size));
        struct ptop_text *section = section_of_column(sections, column, version);
        if (!section)
            continue;
        *section = ptop_bytes_from(*section, offset);
        TRY(size <= section->len);
        section->len = size;
    }
    return true;
}

bool ptop_range_list_offset(struct ptop_text lists, uint64_t index, uint64_t *out) {
    uint64_t length;
    TRY(index <= UINT32_MAX && ptop_bytes_read(lists, 0, 4, &length));
    const bool is_64_bit = length == UINT32_MAX;
    const size_t header_bytes = is_64_bit ? 20 : 12, offset_bytes = is_64_bit ? 8 : 4;
    TRY(ptop_bytes_read(lists, header_bytes + index * offset_bytes, offset_bytes, out));
    *out += header_bytes;
    return true;
}

static bool take_address(struct ptop_range_list *list, bool is_index, uint64_t *out) {
    uint64_t index;
    return is_index ? ptop_bytes_take_varint(&list->rest, &index) && index <= UINT32_MAX &&
                          ptop_bytes_read(list->addresses, index * list->address_bytes,
                                          list->address_bytes, out)
                    : ptop_bytes_take(&list->rest, list->address_bytes, out);
}

static bool next_of_dwarf_4(struct ptop_range_list *list, uint64_t *start, uint64_t *end) {
    const uint64_t sets_base = UINT64_MAX >> (64 - 8 * list->address_bytes);
    while (take_address(list, false, start) && take_address(list, false, end) && (*start || *end)) {
        if (*start != sets_base) {
            *start += list->base;
            *end += list->base;
            return true;
        }
        list->base = *end;
    }
    return false;
}

bool ptop_range_list_next(struct ptop_range_list *list, uint64_t *start, uint64_t *end) {
    TRY(list->address_bytes == 4 || list->address_bytes == 8);
    if (!list->is_dwarf_5)
        return next_of_dwarf_4(list, start, end);
    for (uint64_t kind; ptop_bytes_take(&list->rest, 1, &kind);) {
        switch (kind) {
        case DW_RLE_base_addressx:
        case DW_RLE_base_address:
            TRY(take_address(list, kind == DW_RLE_base_addressx, &list->base));
            break;
        case DW_RLE_startx_endx:
        case DW_RLE_start_end:
            return take_address(list, kind == DW_RLE_startx_endx, start) &&
                   take_address(list, kind == DW_RLE_startx_endx, end);
        case DW_RLE_startx_length:
        case DW_RLE_start_length:
            TRY(take_address(list, kind == DW_RLE_startx_length, start) &&
                ptop_bytes_take_varint(&list->rest, end));
            *end += *start;
            return true;
        case DW_RLE_offset_pair:
            TRY(ptop_bytes_take_varint(&list->rest, start) &&
                ptop_bytes_take_varint(&list->rest, end));
            *start += list->base;
            *end += list->base;
            return true;
        default:
            return false;
        }
    }
    return false;
}
