#include "record/target/allocations/cfi.h"

#include <dwarf.h>
#include <stdbool.h>

#include "record/target/protocol.h"

enum { WORD_BYTES = 8, MOST_REMEMBERED = 4, OPERAND_MASK = 0x3f, FORMAT_MASK = 0x0f };
enum { LARGEST_FRAME = (1 << 30) - 1 };

/* Past its end it gives zeros, and stays failed. */
struct reader {
    const uint8_t *at, *end;
    bool has_failed;
};

static struct reader reader_at(const struct cfi_table *table, uintptr_t address) {
    const bool is_inside = address >= (uintptr_t)table->low && address <= (uintptr_t)table->high;
    return (struct reader){is_inside ? (const uint8_t *)address : table->high, table->high,
                           !is_inside};
}

/* The next bytes, as a reader of their own. */
static struct reader take(struct reader *reader, uint64_t bytes) {
    const uint8_t *start = reader->at;
    reader->has_failed |= bytes > (uint64_t)(reader->end - start);
    reader->at = reader->has_failed ? reader->end : start + bytes;
    return (struct reader){reader->has_failed ? reader->end : start, reader->at,
                           reader->has_failed};
}

static uint64_t read_fixed(struct reader *reader, size_t bytes) {
    uint64_t value = 0;
    for (struct reader field = take(reader, bytes); field.end > field.at;)
        value = value << 8 | *--field.end;
    return value;
}

static uint64_t read_leb(struct reader *reader, bool is_signed) {
    uint64_t value = 0, byte;
    unsigned shift = 0;
    do {
        byte = read_fixed(reader, 1);
        value |= (byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    return is_signed && shift < 64 && byte & 0x40 ? value | UINT64_MAX << shift : value;
}

/* For a length, or a pointer that is only to be passed over. */
static uint64_t read_encoded(struct reader *reader, uint64_t encoding) {
    switch (encoding & FORMAT_MASK) {
    case DW_EH_PE_udata4:
    case DW_EH_PE_sdata4:
        return read_fixed(reader, 4);
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return read_fixed(reader, 8);
    default:
        reader->has_failed = true;
        return 0;
    }
}

static uintptr_t read_offset(struct reader *reader, const uint8_t *from) {
    return (uintptr_t)from + (uintptr_t)(intptr_t)(int32_t)read_fixed(reader, 4);
}

static struct reader entry_at(const struct cfi_table *table, uintptr_t address) {
    struct reader reader = reader_at(table, address);
    const uint64_t bytes = read_fixed(&reader, 4);
    return take(&reader, bytes);
}

/* The entry of the last function that starts at or before the address. */
static bool search(const struct cfi_table *table, uintptr_t address, uintptr_t *function,
                   uintptr_t *entry) {
    enum { ROW_BYTES = 8 };
    struct reader reader = reader_at(table, (uintptr_t)table->header);
    const uint64_t version = read_fixed(&reader, 1), start_encoding = read_fixed(&reader, 1),
                   count_encoding = read_fixed(&reader, 1), row_encoding = read_fixed(&reader, 1);
    read_encoded(&reader, start_encoding);
    uint64_t low = 0, high = (uint32_t)read_encoded(&reader, count_encoding);
    const struct reader rows = take(&reader, high * ROW_BYTES);
    if (rows.has_failed || version != 1 || row_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return false;
    while (low < high) {
        const uint64_t middle = (low + high) / 2;
        struct reader row = {rows.at + middle * ROW_BYTES, rows.end, false};
        const uintptr_t start = read_offset(&row, table->header);
        if (start <= address) {
            *function = start;
            *entry = read_offset(&row, table->header);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0;
}

/* What the entries of many functions share. */
struct common {
    uint64_t code_factor, data_factor, address_encoding;
    bool has_data;
    struct reader instructions;
};

static bool read_augmentation(struct reader *reader, const uint8_t *letters, struct common *out) {
    out->has_data = *letters == 'z';
    struct reader data = take(reader, out->has_data ? read_leb(reader, false) : 0);
    for (letters += out->has_data; *letters; letters++) {
        if (*letters == 'B') /* which key signs return addresses */
            continue;
        const uint64_t encoding = read_fixed(&data, 1);
        if (*letters == 'R')
            out->address_encoding = encoding;
        else if (*letters == 'P')
            read_encoded(&data, encoding);
        else if (*letters != 'L')
            return false;
    }
    return !data.has_failed;
}

static bool read_common(struct reader reader, struct common *out) {
    const uint64_t id = read_fixed(&reader, 4), version = read_fixed(&reader, 1);
    const uint8_t *letters = reader.at;
    while (read_fixed(&reader, 1) != 0)
        continue;
    *out = (struct common){.code_factor = read_leb(&reader, false)};
    out->data_factor = read_leb(&reader, true);
    if (read_fixed(&reader, 1) != PTOP_REGISTER_RETURN || id != 0 ||
        (version != 1 && version != 3) || !read_augmentation(&reader, letters, out))
        return false;
    out->instructions = reader;
    return true;
}

enum place_kind { PLACE_SAME, PLACE_SAVED, PLACE_UNDEFINED, PLACE_OTHER };

/* Small, since the rows are on the stack of a thread that may have little left. */
struct place {
    enum place_kind kind;
    int32_t offset;
};

enum { TRACKED_FP, TRACKED_SP, TRACKED_PC, UNTRACKED };

struct row {
    uint64_t base_register, size;
    struct place places[UNTRACKED + 1];
};

struct program {
    const struct common *common;
    uint64_t location;
    struct row row, initial, remembered[MOST_REMEMBERED];
    unsigned depth;
};

static unsigned tracked(uint64_t number) {
    return number == PTOP_REGISTER_FP       ? TRACKED_FP
           : number == PTOP_REGISTER_SP     ? TRACKED_SP
           : number == PTOP_REGISTER_RETURN ? TRACKED_PC
                                            : UNTRACKED;
}

static uint64_t read_factored(const struct program *program, struct reader *code, bool is_signed) {
    return read_leb(code, is_signed) * program->common->data_factor;
}

static bool place_register(struct program *program, struct reader *code, uint64_t op,
                           uint64_t number) {
    struct place *place = &program->row.places[tracked(number)];
    *place = (struct place){.kind = PLACE_OTHER};
    switch (op) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf: {
        const int64_t offset =
            (int64_t)read_factored(program, code, op == DW_CFA_offset_extended_sf);
        if (offset >= INT32_MIN && offset <= INT32_MAX)
            *place = (struct place){PLACE_SAVED, (int32_t)offset};
        return true;
    }
    case DW_CFA_restore_extended:
        *place = program->initial.places[tracked(number)];
        return true;
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        place->kind = op == DW_CFA_undefined ? PLACE_UNDEFINED : PLACE_SAME;
        return true;
    case DW_CFA_register:
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        read_leb(code, false);
        return true;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        take(code, read_leb(code, false));
        return true;
    default:
        return false;
    }
}

static bool run_instruction(struct program *program, struct reader *code) {
    struct row *row = &program->row;
    const uint64_t op = read_fixed(code, 1), operand = op & OPERAND_MASK;
    switch (op == operand ? op : op - operand) {
    case DW_CFA_nop:
        return true;
    case DW_CFA_GNU_window_save: /* on ARM64: the return address is signed, or no longer is */
        return PTOP_SIGNATURE_BITS != 0;
    case DW_CFA_GNU_args_size:
        read_leb(code, false);
        return true;
    case DW_CFA_advance_loc:
        program->location += operand * program->common->code_factor;
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        program->location += read_fixed(code, (size_t)1 << (op - DW_CFA_advance_loc1)) *
                             program->common->code_factor;
        return true;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
        row->base_register = read_leb(code, false);
        __attribute__((fallthrough));
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
        row->size = op == DW_CFA_def_cfa || op == DW_CFA_def_cfa_offset
                        ? read_leb(code, false)
                        : read_factored(program, code, true);
        return true;
    case DW_CFA_def_cfa_register:
        row->base_register = read_leb(code, false);
        return true;
    case DW_CFA_def_cfa_expression:
        row->base_register = PTOP_REGISTER_COUNT;
        take(code, read_leb(code, false));
        return true;
    case DW_CFA_remember_state:
        if (program->depth == MOST_REMEMBERED)
            return false;
        program->remembered[program->depth++] = *row;
        return true;
    case DW_CFA_restore_state:
        if (program->depth == 0)
            return false;
        *row = program->remembered[--program->depth];
        return true;
    case DW_CFA_offset:
        return place_register(program, code, DW_CFA_offset_extended, operand);
    case DW_CFA_restore:
        return place_register(program, code, DW_CFA_restore_extended, operand);
    default:
        return place_register(program, code, op, read_leb(code, false));
    }
}

static bool run_until(struct program *program, struct reader code, uintptr_t address) {
    while (code.at < code.end && program->location <= address)
        if (!run_instruction(program, &code))
            return false;
    return !code.has_failed;
}

static bool is_in_frame(struct place place) {
    return place.kind == PLACE_SAVED && place.offset < 0 && place.offset % WORD_BYTES == 0 &&
           place.offset / WORD_BYTES >= INT16_MIN;
}

static struct frame_rule rule_of(const struct row *row) {
    const struct place fp = row->places[TRACKED_FP], pc = row->places[TRACKED_PC];
    const unsigned base = tracked(row->base_register);
    if (pc.kind == PLACE_UNDEFINED)
        return (struct frame_rule){.base = FRAME_ROOT};
    if ((fp.kind != PLACE_SAME && !is_in_frame(fp)) || !is_in_frame(pc) ||
        row->places[TRACKED_SP].kind != PLACE_SAME || base > TRACKED_SP ||
        row->size > LARGEST_FRAME)
        return (struct frame_rule){.base = FRAME_UNKNOWN};
    return (struct frame_rule){
        row->size & LARGEST_FRAME, base == TRACKED_SP ? FRAME_FROM_SP : FRAME_FROM_FP,
        (int16_t)(fp.offset / WORD_BYTES), (int16_t)(pc.offset / WORD_BYTES)};
}

struct frame_rule cfi_rule_at(const struct cfi_table *table, uintptr_t address) {
    const struct frame_rule unknown = {.base = FRAME_UNKNOWN};
    uintptr_t function = 0, entry_address = 0;
    if (!search(table, address, &function, &entry_address))
        return unknown;
    struct reader entry = entry_at(table, entry_address);
    const uintptr_t field = (uintptr_t)entry.at;
    struct common common;
    if (!read_common(entry_at(table, field - read_fixed(&entry, 4)), &common))
        return unknown;
    read_encoded(&entry, common.address_encoding);
    if (address - function >= read_encoded(&entry, common.address_encoding))
        return unknown;
    take(&entry, common.has_data ? read_leb(&entry, false) : 0);

    struct program program = {&common, function, .row.base_register = PTOP_REGISTER_COUNT};
    if (!run_until(&program, common.instructions, address))
        return unknown;
    program.initial = program.row;
    return run_until(&program, entry, address) ? rule_of(&program.row) : unknown;
}
