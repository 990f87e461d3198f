/* importers/unwind/objects.h: the programs and libraries of a recording. Each is opened
 * as soon as it is heard of, in case it is deleted, and is shared by all images that load it. */
#ifndef PTOP_IMPORTERS_UNWIND_OBJECTS_H
#define PTOP_IMPORTERS_UNWIND_OBJECTS_H

#include "importers/unwind/cfi_rules.h"
#include "importers/unwind/file_search.h"
#include "importers/unwind/machine.h"

struct ptop_object {
    struct ptop_binary *binary; /* NULL when no usable file was found */
    char *path;                 /* with links resolved, where that could be done */
    char *name; /* the end of the path, or the link by which a program was started */
    struct ptop_build_id build_id;
    bool is_program, is_reached;
    uint64_t base; /* the address of the file's first byte, as the file counts */
    struct ptop_rules rules;

    /* Its rows in the profile, which are made when they are first needed. */
    ptop_library_id library;
    ptop_category_id category;
    struct ptop_map chain_by_address;
};

struct ptop_objects {
    const struct ptop_machine *machine;
    struct ptop_symbols *symbols;
    struct ptop_roots roots;
    PTOP_ARRAY(struct ptop_object *) all;
    PTOP_ARRAY(struct ptop_alias) aliases; /* what each sighting came to */
    struct ptop_index object_index, alias_index;
    struct ptop_buffer key;
};

/* *out lasts as long as `objects`. */
bool ptop_objects_find(struct ptop_objects *objects, const struct ptop_file_hint *hint,
                       struct ptop_object **out, struct ptop_error *err);
void ptop_objects_free(struct ptop_objects *objects);

/* Addresses are those in the ELF file, before relocation. If the binary was not found, any
 * address may be code, and none is known to follow a call. */
bool ptop_object_may_be_code(const struct ptop_object *object, uint64_t address);
/* NULL if the file has fewer bytes at that address. */
const uint8_t *ptop_object_code_before(const struct ptop_object *object, uint64_t address,
                                       size_t bytes);
struct ptop_call ptop_object_call_before(const struct ptop_object *object, uint64_t address);
/* 0 when there is none. */
uint64_t ptop_object_entry(const struct ptop_object *object);

#endif
