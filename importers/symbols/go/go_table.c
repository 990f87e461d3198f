#include "importers/symbols/go/go_table.h"

#include "core/base/bisect.h"
#include "importers/symbols/bytes.h"

#define MAGIC_OF_1_18 UINT32_C(0xfffffff0)
#define MAGIC_OF_1_20 UINT32_C(0xfffffff1)

/* The header, in words of 8 bytes. */
enum { WORD = 8, HEADER_COUNT = 1, HEADER_FIRST_OFFSET = 4, HEADER_WORDS = 9 };

/* A function's record, in cells of 4 bytes. Then come the start line, since Go 1.20; a cell with
 * the flags and the count of data; the offsets of its value lists; and those of its data. */
enum { CELL = 4 };
enum { NAME = 1, STACK_VALUES = 4, FILE_VALUES, LINE_VALUES, LIST_COUNT, UNIT, START_LINE };
enum { FLAG_OUTERMOST = 1 << 8, FLAG_WRITES_SP = 1 << 9, DATA_COUNT_SHIFT = 24 };
enum { INLINE_LIST = 2, INLINE_DATA = 3 };

struct function {
    struct ptop_text record;
    uint32_t start, size; /* from the start of the code */
};

struct inlined_call {
    const char *name;
    uint32_t start_line;
    uint32_t call_offset; /* of an instruction that has the position of the call */
};

/* 0 past the end. */
static uint32_t cell(struct ptop_text bytes, uint64_t index) {
    uint64_t value;
    ptop_bytes_read(bytes, index * CELL, CELL, &value);
    return (uint32_t)value;
}

/* NULL unless a string starts there. */
static const char *string_at(struct ptop_text strings, uint32_t offset) {
    const struct ptop_text rest = ptop_bytes_from(strings, offset);
    return rest.len && (offset == 0 || rest.at[-1] == '\0') && rest.at[0] &&
                   memchr(rest.at, '\0', rest.len)
               ? rest.at
               : NULL;
}

bool ptop_go_table_parse(struct ptop_text bytes, struct ptop_go_table *out) {
    const uint32_t magic = cell(bytes, 0), sizes = cell(bytes, 1);
    struct ptop_go_table table = {.instruction_bytes = (uint8_t)(sizes >> 16),
                                  .has_start_lines = magic == MAGIC_OF_1_20};
    *out = (struct ptop_go_table){0};
    TRY((magic == MAGIC_OF_1_18 || magic == MAGIC_OF_1_20) && (sizes & 0xffff) == 0 &&
        table.instruction_bytes != 0 && sizes >> 24 == WORD);
    struct ptop_text *const parts[] = {&table.names, &table.unit_files, &table.file_names,
                                       &table.values, &table.functions};
    uint64_t end = bytes.len, offset, count;
    for (size_t i = PTOP_COUNT(parts); i-- > 0; end = offset) {
        TRY(ptop_bytes_read(bytes, (HEADER_FIRST_OFFSET + i) * WORD, WORD, &offset) &&
            offset <= end && offset / WORD >= HEADER_WORDS);
        *parts[i] = ptop_text_slice(bytes, offset, end);
    }
    /* Each function has a start and the offset of its record. One more start ends the last. */
    TRY(ptop_bytes_read(bytes, (uint64_t)HEADER_COUNT * WORD, WORD, &count) && count < UINT32_MAX &&
        (2 * count + 1) * CELL <= table.functions.len);
    table.function_count = (uint32_t)count;
    *out = table;
    return true;
}

static uint32_t start_of(const struct ptop_go_table *table, uint64_t index) {
    return cell(table->functions, 2 * index);
}

static struct function function_at(const struct ptop_go_table *table, uint64_t index) {
    return (struct function){
        ptop_bytes_from(table->functions, cell(table->functions, 2 * index + 1)),
        start_of(table, index), start_of(table, index + 1) - start_of(table, index)};
}

static bool find_function(const struct ptop_go_table *table, uint64_t address, struct function *out,
                          uint32_t *offset) {
    const uint64_t from_start = address - table->code_start;
    uint32_t started;
    PTOP_BISECT(started, table->function_count, start_of(table, started) <= from_start);
    TRY(started != 0 && from_start < start_of(table, started));
    *out = function_at(table, started - 1);
    *offset = (uint32_t)from_start - out->start;
    return true;
}

/* A list is pairs of a change to the value, which starts at -1, and the length of code for which
 * the value then holds. The result is negative if the list has none for that offset. */
static int32_t value_until(const struct ptop_go_table *table, uint32_t list, uint32_t offset,
                           uint64_t *until) {
    struct ptop_text rest = ptop_bytes_from(table->values, list);
    uint32_t value = UINT32_MAX;
    uint64_t end = 0, change, length;
    for (bool is_first = true; list != 0 && ptop_bytes_take_varint(&rest, &change) &&
                               (change != 0 || is_first) && ptop_bytes_take_varint(&rest, &length);
         is_first = false) {
        value += (uint32_t)(change >> 1) ^ -(uint32_t)(change & 1);
        end += (uint64_t)(uint32_t)length * table->instruction_bytes;
        *until = end;
        if (offset < end)
            return (int32_t)value;
    }
    return -1;
}

static int32_t value_at(const struct ptop_go_table *table, uint32_t list, uint32_t offset) {
    return value_until(table, list, offset, &(uint64_t){0});
}

bool ptop_go_table_extent(const struct ptop_go_table *table, uint64_t address,
                          struct ptop_go_extent *out) {
    struct function function;
    uint32_t offset;
    uint64_t until = 0;
    TRY(find_function(table, address, &function, &offset));
    const bool has_line =
        value_until(table, cell(function.record, LINE_VALUES), offset, &until) >= 0;
    const uint64_t start = table->code_start + function.start;
    *out = (struct ptop_go_extent){string_at(table->names, cell(function.record, NAME)), start,
                                   function.size, has_line ? start + until : 0};
    return out->name != NULL;
}

static uint64_t flags_cell(const struct ptop_go_table *table) {
    return (uint64_t)START_LINE + table->has_start_lines;
}

/* Empty if nothing is inlined into the function. */
static struct ptop_text inlined_calls(const struct ptop_go_table *table,
                                      const struct function *function) {
    const uint64_t flags = flags_cell(table), lists = cell(function->record, LIST_COUNT);
    const bool has_some =
        lists > INLINE_LIST && cell(function->record, flags) >> DATA_COUNT_SHIFT > INLINE_DATA;
    const uint32_t offset =
        has_some ? cell(function->record, flags + 1 + lists + INLINE_DATA) : UINT32_MAX;
    return offset == UINT32_MAX ? ptop_text_of("") : ptop_bytes_from(table->function_data, offset);
}

static bool read_call(const struct ptop_go_table *table, const struct function *function,
                      uint64_t index, struct inlined_call *out) {
    enum { OLD_NAME = 3, OLD_CALL, OLD_CELLS, NEW_NAME = 1, NEW_CALL, NEW_START_LINE, NEW_CELLS };
    const bool is_new = table->has_start_lines;
    const uint64_t bytes = (uint64_t)(is_new ? NEW_CELLS : OLD_CELLS) * CELL;
    const struct ptop_text call = ptop_bytes_from(inlined_calls(table, function), index * bytes);
    *out = (struct inlined_call){string_at(table->names, cell(call, is_new ? NEW_NAME : OLD_NAME)),
                                 is_new ? cell(call, NEW_START_LINE) : 0,
                                 cell(call, is_new ? NEW_CALL : OLD_CALL)};
    return call.len >= bytes && out->name && out->call_offset < function->size;
}

bool ptop_go_table_fits_data(const struct ptop_go_table *table) {
    enum { ENOUGH = 32 };
    uint32_t checked = 0, named = 0;
    for (uint32_t i = 0; i < table->function_count && checked < ENOUGH; i++) {
        const struct function function = function_at(table, i);
        struct inlined_call call;
        if (!inlined_calls(table, &function).len)
            continue;
        TRY(read_call(table, &function, 0, &call));
        checked++;
        named += call.name != table->names.at; /* which is what mere zeros would give */
    }
    return named != 0;
}

static struct ptop_symbol describe(const struct ptop_go_table *table,
                                   const struct function *function, uint32_t offset,
                                   const char *name, uint32_t start_line) {
    const int32_t file = value_at(table, cell(function->record, FILE_VALUES), offset);
    const int32_t line = value_at(table, cell(function->record, LINE_VALUES), offset);
    uint64_t name_offset;
    const char *path =
        file >= 0 &&
                ptop_bytes_read(table->unit_files,
                                ((uint64_t)cell(function->record, UNIT) + (uint32_t)file) * CELL,
                                CELL, &name_offset)
            ? string_at(table->file_names, (uint32_t)name_offset)
            : NULL;
    return path ? (struct ptop_symbol){name, path, start_line, (uint32_t)PTOP_MAX(line, 0)}
                : (struct ptop_symbol){name, .file = ""};
}

uint32_t ptop_go_table_look_up(const struct ptop_go_table *table, uint64_t address,
                               struct ptop_symbol chain[PTOP_CHAIN_MAX]) {
    struct function function;
    uint32_t offset, len = 0;
    const char *name = find_function(table, address, &function, &offset)
                           ? string_at(table->names, cell(function.record, NAME))
                           : NULL;
    if (!name)
        return 0;
    const uint32_t list = cell(function.record, LIST_COUNT) > INLINE_LIST
                              ? cell(function.record, flags_cell(table) + 1 + INLINE_LIST)
                              : 0;
    struct ptop_symbol inlined[PTOP_CHAIN_MAX - 1]; /* innermost first */
    struct inlined_call call;
    int32_t index;
    while ((index = value_at(table, list, offset)) >= 0 && len < PTOP_COUNT(inlined) &&
           read_call(table, &function, (uint32_t)index, &call)) {
        inlined[len++] = describe(table, &function, offset, call.name, call.start_line);
        offset = call.call_offset;
    }
    /* If the way out was not found, the position is still that of some inlined function. */
    const bool is_whole = index < 0;
    chain[0] = describe(table, &function, is_whole ? offset : 0, name,
                        table->has_start_lines ? cell(function.record, START_LINE) : 0);
    if (!is_whole) {
        chain[0].line_here = 0;
        return 1;
    }
    for (uint32_t i = 0; i < len; i++)
        chain[len - i] = inlined[i];
    return len + 1;
}

bool ptop_is_go_runtime(struct ptop_text name) {
    return ptop_text_strip_prefix(&name, "runtime.") ||
           ptop_text_strip_prefix(&name, "runtime/internal/") ||
           ptop_text_strip_prefix(&name, "internal/runtime/") ||
           ptop_text_strip_prefix(&name, "syscall.");
}

/* The table has ids for these functions too, but their numbers change with each release. */
static enum ptop_go_frame_kind kind_of(const char *name, uint32_t flags) {
    if (flags & FLAG_OUTERMOST)
        return PTOP_GO_OUTERMOST;
    /* A call from C back into Go switches too, but keeps a whole frame on both of its stacks. */
    if (strcmp(name, "runtime.cgocallback") == 0)
        return PTOP_GO_CALLED_BACK;
    if (strcmp(name, "runtime.asyncPreempt") == 0 || strcmp(name, "runtime.sigpanic") == 0)
        return PTOP_GO_INJECTED;
    return flags & FLAG_WRITES_SP ? PTOP_GO_SWITCHING : PTOP_GO_CALLED;
}

bool ptop_go_table_frame(const struct ptop_go_table *table, uint64_t address,
                         struct ptop_go_frame *out) {
    struct function function;
    uint32_t offset;
    TRY(find_function(table, address, &function, &offset));
    const char *name = string_at(table->names, cell(function.record, NAME));
    const int32_t bytes = value_at(table, cell(function.record, STACK_VALUES), offset);
    TRY(name && bytes >= 0);
    *out = (struct ptop_go_frame){kind_of(name, cell(function.record, flags_cell(table))),
                                  (uint32_t)bytes, table->code_start + function.start};
    return true;
}
