#include "importers/code/disassembler.h"

#include <stdlib.h>

#include "importers/code/objdump.h"

static bool open_binary(struct ptop_disassembler *self, ptop_library_id id,
                        struct ptop_binary **out, struct ptop_error *err) {
    const struct ptop_profile *profile = self->profile;
    const struct ptop_library *library = &profile->libraries.at[id.i];
    struct ptop_build_id build_id =
        ptop_build_id_of_hex(ptop_string_text(profile, library->build_id));
    if (!build_id.len)
        build_id = ptop_build_id_of_breakpad(ptop_string_text(profile, library->breakpad_id));
    *out = NULL;
    /* Without an id, nothing shows that the file here is the one that ran. */
    if (!build_id.len)
        return true;
    TRY(self->keeper.profile || ptop_profile_new(&self->keeper.profile, err));
    TRY(self->symbols ||
        ptop_symbols_new(self->directories, self->directory_count, &self->symbols, err));
    return ptop_symbols_open(self->symbols,
                             ptop_string(profile, library->path.i ? library->path : library->name),
                             &build_id, out, err);
}

static bool find_binary(struct ptop_disassembler *self, ptop_library_id id,
                        struct ptop_binary **out, struct ptop_error *err) {
    uint32_t *row = ptop_map_slot(&self->binary_of_library, id.i, err);
    TRY(row);
    if (!*row) {
        TRY(open_binary(self, id, out, err) && PTOP_PUSH(&self->binaries, err, *out));
        *row = self->binaries.len;
    }
    *out = self->binaries.at[*row - 1];
    return true;
}

/* Changes the address to count as a block's does. *out stays NULL if there is no such code. */
static bool find_in_binary(struct ptop_disassembler *self, const struct ptop_location *location,
                           uint64_t *address, const struct ptop_code_block **out,
                           struct ptop_error *err) {
    struct ptop_binary *binary;
    TRY(find_binary(self, location->library, &binary, err));
    if (!binary)
        return true;
    uint64_t in_file = *address + ptop_binary_base(binary);
    if (location->flags & PTOP_LOCATION_FILE_OFFSET &&
        !ptop_binary_address_of_offset(binary, *address, &in_file))
        return true;
    *address = in_file - ptop_binary_base(binary);
    return ptop_keep_code(&self->keeper, binary, location->library, in_file, out, err);
}

bool ptop_find_code(struct ptop_disassembler *self, const struct ptop_spot *spot,
                    struct ptop_code_place *out, struct ptop_error *err) {
    const struct ptop_location *location = spot->location;
    const struct ptop_profile *owner = self->profile;
    *out = (struct ptop_code_place){PTOP_NO_ROW, 0};
    if (!(location->flags & PTOP_LOCATION_HAS_ADDRESS) || !location->library.i)
        return true;
    if (self->index.len != owner->code.blocks.len) {
        free(self->index.at);
        TRY(ptop_code_index_build(&owner->code, &self->index, err));
    }
    uint64_t address = spot->address;
    const struct ptop_code_block *block =
        location->flags & PTOP_LOCATION_FILE_OFFSET
            ? NULL
            : ptop_code_index_find(&self->index, location->library, address);
    if (!block) {
        TRY(find_in_binary(self, location, &address, &block, err));
        owner = self->keeper.profile;
    }
    if (!block || !ptop_code_block_holds(block, address))
        return true;
    const uint32_t number = (uint32_t)(block - owner->code.blocks.at);
    uint32_t *row =
        ptop_map_slot(&self->found_by_block, ptop_pair(owner == self->profile, number), err);
    TRY(row);
    if (!*row) {
        TRY(PTOP_PUSH(&self->found, err,
                      (struct ptop_found_code){owner, number, .library = location->library}));
        *row = self->found.len;
    }
    *out = (struct ptop_code_place){*row - 1, (uint32_t)(address - block->address)};
    return true;
}

bool ptop_disassemble(struct ptop_found_code *code, struct ptop_error *err) {
    const struct ptop_code_block *block = ptop_found_block(code);
    if (code->instructions.len)
        return true;
    for (uint32_t i = 0; i <= block->targets.len; i++) {
        const struct ptop_code_target target =
            i < block->targets.len ? block->targets.at[i]
                                   : (struct ptop_code_target){block->address, block->name};
        uint32_t *name = ptop_map_slot(&code->name_of_target, block->base + target.address, err);
        TRY(name);
        *name = target.name.i;
    }
    if (ptop_objdump(block, &code->instructions, err))
        return true;
    ptop_instructions_free(&code->instructions);
    return false;
}

void ptop_disassembler_free(struct ptop_disassembler *self) {
    for (uint32_t i = 0; i < self->found.len; i++) {
        ptop_instructions_free(&self->found.at[i].instructions);
        ptop_map_free(&self->found.at[i].name_of_target);
    }
    free(self->found.at);
    ptop_map_free(&self->found_by_block);
    free(self->index.at);
    ptop_code_keeper_free(&self->keeper);
    ptop_profile_free(self->keeper.profile);
    ptop_symbols_free(self->symbols);
    ptop_map_free(&self->binary_of_library);
    free(self->binaries.at);
    *self = (struct ptop_disassembler){0};
}
