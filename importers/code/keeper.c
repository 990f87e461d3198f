#include "importers/code/keeper.h"

#include "core/model/builder.h"

struct copy {
    struct ptop_code_keeper *keeper;
    struct ptop_binary *binary;
    struct ptop_code_block *block;
    uint64_t start; /* as in the file */
    struct ptop_error *err;
};

/* A library's code is far smaller than 4 GiB. */
static uint64_t key_of(ptop_library_id library, uint64_t address) {
    return ptop_pair(library.i, (uint32_t)address);
}

/* Names of templates are long, and the same few recur at every line. */
static bool intern_lasting(struct copy *copy, const char *text, ptop_string_id *out) {
    uint32_t *known = ptop_map_slot(&copy->keeper->strings, (uintptr_t)text, copy->err);
    TRY(known);
    out->i = *known - 1;
    TRY(*known || ptop_intern_string(copy->keeper->profile, ptop_text_of(text), out, copy->err));
    *known = out->i + 1;
    return true;
}

static bool add_line(struct copy *copy, uint32_t offset, struct ptop_chain chain) {
    struct ptop_profile *profile = copy->keeper->profile;
    struct ptop_code_block *block = copy->block;
    ptop_position_id id = {0};
    for (uint32_t i = 0; i < PTOP_MIN(chain.len, PTOP_DEEPEST_POSITION); i++) {
        const struct ptop_symbol *symbol = &chain.at[i];
        struct ptop_position position = {id, .line = symbol->line_here};
        /* The name of the outermost function may be in a buffer that is used again. */
        TRY(i == 0 ? ptop_intern_string(profile, ptop_text_of(symbol->name), &position.function,
                                        copy->err)
                   : intern_lasting(copy, symbol->name, &position.function));
        TRY(intern_lasting(copy, symbol->file, &position.file) &&
            ptop_intern_position(&profile->code, position, &id, copy->err));
    }
    if (id.i == ptop_code_block_position(block, offset).i)
        return true;
    copy->keeper->lines++;
    return PTOP_PUSH(&block->lines, copy->err, (struct ptop_code_line){offset, id});
}

static bool add_lines(struct copy *copy) {
    if (copy->keeper->lines >= PTOP_MOST_KEPT_LINES)
        return true;
    for (uint64_t at = copy->start; at - copy->start < copy->block->size;) {
        const uint64_t next = ptop_binary_next_line(copy->binary, at);
        struct ptop_chain chain = {0};
        TRY((!next || ptop_binary_look_up(copy->binary, at, &chain, copy->err)) &&
            add_line(copy, (uint32_t)(at - copy->start), chain));
        if (next <= at)
            break;
        at = next;
    }
    return true;
}

static bool name_address(struct copy *copy, ptop_library_id library, uint64_t address,
                         ptop_string_id *out) {
    uint32_t *known = ptop_map_slot(&copy->keeper->names, key_of(library, address), copy->err);
    TRY(known);
    out->i = *known - 1;
    struct ptop_text name;
    TRY(*known || (ptop_binary_name_target(copy->binary, address, &name, copy->err) &&
                   ptop_intern_string(copy->keeper->profile, name, out, copy->err)));
    *known = out->i + 1;
    return true;
}

static bool add_target(struct copy *copy, uint64_t address) {
    enum { RECENT = 32 };
    struct ptop_code_block *block = copy->block;
    struct ptop_code_target target = {.address = address - block->base};
    if (ptop_code_block_holds(block, target.address) ||
        !ptop_binary_bytes(copy->binary, address, 1))
        return true;
    for (uint32_t i = block->targets.len; i-- > 0 && block->targets.len - i <= RECENT;)
        if (block->targets.at[i].address == target.address)
            return true;
    return name_address(copy, block->library, address, &target.name) &&
           (!target.name.i || PTOP_PUSH(&block->targets, copy->err, target));
}

/* Without a disassembler, each byte is tried as the start of an instruction that has a 32-bit
 * distance. A false find hardly ever lands in the binary, and no instruction will ask for it. */
static bool add_x86_targets(struct copy *copy) {
    enum { CALL = 0xE8, JUMP = 0xE9, ESCAPE = 0x0F, INDIRECT = 0xFF, LOAD = 0x8B };
    const uint8_t *code = (const uint8_t *)copy->block->bytes;
    for (uint32_t i = 1; i + sizeof(int32_t) <= copy->block->size; i++) {
        const uint8_t last = code[i - 1], before = i > 1 ? code[i - 2] : 0;
        const bool is_relative = last == CALL || last == JUMP ||
                                 (before == ESCAPE && (last & 0xF0) == 0x80) ||
                                 ((before == INDIRECT || before == LOAD) && (last & 0xC7) == 0x05);
        int32_t distance;
        memcpy(&distance, code + i, sizeof distance);
        TRY(!is_relative ||
            add_target(copy, copy->start + i + sizeof distance + (uint64_t)(int64_t)distance));
    }
    return true;
}

/* B and BL have a signed distance of 26 bits, in words. */
static bool add_arm64_targets(struct copy *copy) {
    uint32_t word;
    for (uint32_t i = 0; i + sizeof word <= copy->block->size; i += sizeof word) {
        memcpy(&word, copy->block->bytes + i, sizeof word);
        const int64_t words = (int64_t)(word & 0x1FFFFFF) - (int64_t)(word & 0x2000000);
        TRY((word & 0x7C000000) != 0x14000000 ||
            add_target(copy, copy->start + i + (uint64_t)words * sizeof word));
    }
    return true;
}

static bool add_block(struct copy copy, ptop_library_id library, uint64_t size) {
    struct ptop_code_keeper *keeper = copy.keeper;
    struct ptop_binary *binary = copy.binary;
    struct ptop_error *err = copy.err;
    GElf_Ehdr header;
    const char *bytes = ptop_binary_bytes(binary, copy.start, size);
    if (!bytes || !gelf_getehdr(ptop_binary_elf(binary), &header))
        return true;
    if (size > PTOP_LARGEST_CODE_BLOCK || size > PTOP_MOST_KEPT_CODE - keeper->bytes) {
        keeper->left_out++;
        return true;
    }
    keeper->bytes += (uint32_t)size;
    struct ptop_machine_code *code = &keeper->profile->code;
    const uint64_t base = ptop_binary_base(binary);
    struct ptop_code_block head = {library, .address = copy.start - base, base, header.e_machine};
    TRY(name_address(&copy, library, copy.start, &head.name) &&
        ptop_add_code_block(code, head, (struct ptop_text){bytes, (size_t)size}, err));
    copy.block = &code->blocks.at[code->blocks.len - 1];
    return add_lines(&copy) && (head.machine != EM_X86_64 || add_x86_targets(&copy)) &&
           (head.machine != EM_AARCH64 || add_arm64_targets(&copy));
}

bool ptop_keep_code(struct ptop_code_keeper *keeper, struct ptop_binary *binary,
                    ptop_library_id library, uint64_t address, const struct ptop_code_block **out,
                    struct ptop_error *err) {
    const struct ptop_machine_code *code = &keeper->profile->code;
    struct copy copy = {keeper, binary, .err = err};
    uint64_t size;
    *out = NULL;
    TRY(ptop_binary_function_bounds(binary, address, &copy.start, &size, err));
    if (size == 0)
        return true;
    uint32_t *row = ptop_map_slot(&keeper->functions, key_of(library, copy.start), err);
    TRY(row);
    if (!*row) {
        const uint32_t before = code->blocks.len;
        TRY(add_block(copy, library, size));
        *row = code->blocks.len > before ? code->blocks.len : PTOP_NO_ROW;
    }
    *out = *row == PTOP_NO_ROW ? NULL : &code->blocks.at[*row - 1];
    return true;
}

bool ptop_keep_caller(struct ptop_code_keeper *keeper, struct ptop_binary *binary,
                      ptop_library_id library, uint64_t address, struct ptop_error *err) {
    enum { ROOM_WITH_LINES = PTOP_MOST_KEPT_CODE / 2, ROOM_WITHOUT_LINES = 256 << 10 };
    const uint32_t room =
        ptop_binary_next_line(binary, address) ? ROOM_WITH_LINES : ROOM_WITHOUT_LINES;
    const struct ptop_code_block *block;
    return keeper->bytes >= room || ptop_keep_code(keeper, binary, library, address, &block, err);
}

void ptop_code_keeper_free(struct ptop_code_keeper *keeper) {
    ptop_map_free(&keeper->functions);
    ptop_map_free(&keeper->names);
    ptop_map_free(&keeper->strings);
}
