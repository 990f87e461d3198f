#include "core/python/objects.h"

#include "core/base/array.h"

enum {
    SMALLEST_PAGE = 4096,
    MOST_TABLE_BYTES = 1 << 16,
    MOST_ATTRIBUTES = 64,
    LONGEST_ATTRIBUTE = 32,
};

/* One read mostly takes a whole small object. It goes beyond `least` only within the same page,
 * since the next may not be there. Returns 0 unless it got that much. */
static size_t read_ahead(struct ptop_python_memory memory, void *to, uint64_t from, size_t least,
                         size_t most) {
    const size_t in_page = SMALLEST_PAGE - from % SMALLEST_PAGE;
    const size_t got =
        memory.read(memory.context, to, from, PTOP_MAX(least, PTOP_MIN(most, in_page)));
    return got < least ? 0 : got;
}

struct ptop_python_text ptop_python_copy_text(const struct ptop_python *python,
                                              struct ptop_python_memory memory, uint64_t address,
                                              void *to, uint16_t room) {
    enum { KIND_MASK = 7, IS_COMPACT = 8, IS_ASCII = 16, USUAL_BYTES = 192 };
    const struct ptop_python_offsets *at = &python->offsets;
    const struct ptop_python_text none = {0};
    uint8_t head[USUAL_BYTES];
    const size_t got = read_ahead(memory, head, address, (size_t)at->ascii_text, sizeof head);
    if (got == 0)
        return none;
    const uint64_t state = ptop_python_member(head, at->text_state) >> at->text_kind_bit;
    const uint64_t length = ptop_python_member(head, at->length);
    const uint16_t width = state & KIND_MASK;
    if (!(state & IS_COMPACT) || (width != 1 && width != 2 && width != 4) || length > INT32_MAX)
        return none;
    const size_t start = (size_t)(state & IS_ASCII ? at->ascii_text : at->compact_text);
    const size_t bytes = PTOP_MIN(length, (uint64_t)(room / width)) * width;
    if (start + bytes <= got)
        memcpy(to, head + start, bytes);
    else if (memory.read(memory.context, to, address + start, bytes) != bytes)
        return none;
    return (struct ptop_python_text){(uint16_t)bytes, width};
}

/* The contents of a bytes object, a piece at a time. */
struct table {
    struct ptop_python_memory memory;
    uint64_t next, end; /* the addresses of what has not been copied */
    size_t position, size;
    uint8_t piece[512];
};

static bool has_more(struct table *table) {
    if (table->position < table->size)
        return true;
    if (table->next >= table->end)
        return false;
    table->position = 0;
    table->size = table->memory.read(table->memory.context, table->piece, table->next,
                                     PTOP_MIN(sizeof table->piece, table->end - table->next));
    table->next = table->size ? table->next + table->size : table->end;
    return table->size != 0;
}

static uint8_t take_byte(struct table *table) {
    return has_more(table) ? table->piece[table->position++] : 0;
}

/* Six bits a byte, lowest first; the lowest bit of all is the sign. */
static uint32_t take_signed(struct table *table) {
    enum { BITS = 6, MORE = 1 << BITS };
    uint32_t value = 0;
    uint8_t byte = MORE;
    for (unsigned shift = 0; (byte & MORE) && shift < 32; shift += BITS) {
        byte = take_byte(table);
        value |= (uint32_t)(byte % MORE) << shift;
    }
    return value % 2 ? 0 - value / 2 : value / 2;
}

/* From 3.11, an entry begins with the only byte that has its top bit set. That holds the entry's
 * form, and how many instructions it covers. */
static uint32_t line_in_locations(struct table *table, uint32_t line, uint64_t offset) {
    enum { FIRST_BYTE = 0x80, SAME_LINE = 10, NO_COLUMNS = 13, NO_LOCATION = 15 };
    for (uint64_t end = 0; has_more(table);) {
        const uint8_t byte = take_byte(table), form = byte >> 3 & 15;
        if (!(byte & FIRST_BYTE))
            continue;
        if (form >= SAME_LINE && form != NO_LOCATION)
            line += form < NO_COLUMNS ? (uint32_t)(form - SAME_LINE) : take_signed(table);
        end += 2 * (uint64_t)(byte % 8 + 1);
        /* Clean-up code has no line, and is charged to the one before it. */
        if (offset < end)
            return line;
    }
    return 0;
}

/* Pairs of a count of bytes and a change of line. In 3.10 the change is for those bytes, and in
 * 3.9 for the ones after them. */
static uint32_t line_in_pairs(struct table *table, uint32_t line, uint64_t offset, bool is_310) {
    for (uint64_t end = 0; end <= offset && has_more(table);) {
        end += take_byte(table);
        const int change = (take_byte(table) ^ 0x80) - 0x80;
        if (is_310 ? change != INT8_MIN : end <= offset)
            line += (uint32_t)change;
    }
    return line;
}

uint32_t ptop_python_line(const struct ptop_python *python, struct ptop_python_memory memory,
                          uint64_t table, uint32_t first_line, uint64_t offset) {
    const size_t start = (size_t)python->offsets.bytes;
    struct table bytes = {memory, .position = start};
    const size_t got = read_ahead(memory, bytes.piece, table, start, sizeof bytes.piece);
    if (got == 0)
        return 0;
    const uint64_t length = ptop_python_member(bytes.piece, python->offsets.length);
    const size_t whole = start + PTOP_MIN(length, MOST_TABLE_BYTES);
    bytes.size = PTOP_MIN(got, whole);
    bytes.next = table + bytes.size;
    bytes.end = table + whole;
    return python->minor >= 11 ? line_in_locations(&bytes, first_line, offset)
                               : line_in_pairs(&bytes, first_line, offset, python->minor == 10);
}

/* Without `values`, each value follows its key. */
struct attributes {
    uint64_t keys, values;
};

static struct attributes find_attributes(const struct ptop_python *python,
                                         struct ptop_python_memory memory, uint64_t instance) {
    enum { WORD = sizeof(uint64_t) };
    const struct ptop_python_offsets *at = &python->offsets;
    const uint64_t type = ptop_python_word(memory, instance + (uint64_t)at->type);
    const uint64_t place =
        instance + (python->minor >= 11 ? (uint64_t)at->dict
                                        : ptop_python_word(memory, type + (uint64_t)at->dict));
    const uint64_t dict = ptop_python_word(memory, place);
    if (dict && dict % 2 == 0) {
        const uint64_t values = ptop_python_word(memory, dict + (uint64_t)at->dict_values);
        return (struct attributes){ptop_python_word(memory, dict + (uint64_t)at->dict_keys),
                                   values ? values + (uint64_t)at->values : 0};
    }
    /* Until a dict is asked for, there are only values, and the class has their keys. */
    const uint64_t values = python->minor >= 13   ? instance + (uint64_t)at->type + WORD
                            : python->minor == 12 ? dict + 1
                                                  : ptop_python_word(memory, place - WORD);
    return (struct attributes){
        python->minor >= 11 ? ptop_python_word(memory, type + (uint64_t)at->shared_keys) : 0,
        values + (uint64_t)at->values};
}

uint64_t ptop_python_attribute(const struct ptop_python *python, struct ptop_python_memory memory,
                               uint64_t instance, const char *name) {
    enum { WORD = sizeof(uint64_t) };
    const struct ptop_python_offsets *at = &python->offsets;
    const struct attributes found = find_attributes(python, memory, instance);
    const uint64_t count = ptop_python_word(memory, found.keys + (uint64_t)at->key_count);
    const uint64_t size = ptop_python_word(memory, found.keys + (uint64_t)at->key_index_size);
    /* Before 3.11 a hash comes before each key. A small table has indices of one byte. */
    const bool has_hashes = python->minor < 11;
    uint64_t key = found.keys + (uint64_t)at->key_indices +
                   (has_hashes ? size + WORD : UINT64_C(1) << size % 32);
    for (uint64_t i = 0; i < PTOP_MIN(count, MOST_ATTRIBUTES); i++) {
        char spelling[LONGEST_ATTRIBUTE];
        const struct ptop_python_text text = ptop_python_copy_text(
            python, memory, ptop_python_word(memory, key), spelling, sizeof spelling);
        if (text.width == 1 && text.bytes == strlen(name) && !memcmp(spelling, name, text.bytes))
            return ptop_python_word(memory, found.values ? found.values + i * WORD : key + WORD);
        key += has_hashes ? 3 * WORD : 2 * WORD;
    }
    return 0;
}
