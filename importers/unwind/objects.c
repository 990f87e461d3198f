#include "importers/unwind/objects.h"

#include <stdlib.h>

#include "core/base/path.h"
#include "importers/symbols/elf/elf_file.h"

struct ptop_alias {
    char *key;
    size_t key_len;
    struct ptop_object *object;
    int32_t pid; /* through which it was last sought */
};

static void free_object(struct ptop_object *object) {
    ptop_rules_free(&object->rules);
    ptop_map_free(&object->chain_by_address);
    free(object->path);
    free(object->name);
    free(object);
}

static bool intern_object(struct ptop_objects *objects, const struct ptop_object *wanted,
                          struct ptop_object **out, struct ptop_error *err) {
    const struct ptop_build_id *id = &wanted->build_id;
    struct ptop_probe probe = {.hash = ptop_hash_bytes(wanted->path, strlen(wanted->path))};
    for (uint32_t row; ptop_index_next(&objects->object_index, &probe, &row);) {
        *out = objects->all.at[row];
        if ((*out)->binary == wanted->binary && strcmp((*out)->path, wanted->path) == 0 &&
            strcmp((*out)->name, wanted->name) == 0 && (*out)->build_id.len == id->len &&
            memcmp((*out)->build_id.bytes, id->bytes, id->len) == 0)
            return true;
    }
    struct ptop_object *object;
    TRY(PTOP_NEW(object, 1, err));
    object->binary = wanted->binary;
    object->rules.machine = objects->machine;
    object->build_id = *id;
    object->is_program = wanted->is_program;
    object->is_reached = wanted->is_reached;
    object->base = wanted->base;
    object->path = ptop_text_copy(ptop_text_of(wanted->path), err);
    object->name = ptop_text_copy(ptop_text_of(wanted->name), err);
    if (!object->path || !object->name || !PTOP_PUSH(&objects->all, err, object)) {
        free_object(object);
        return false;
    }
    *out = object;
    return ptop_index_add(&objects->object_index, probe.hash, objects->all.len - 1, err);
}

static bool search_for_object(struct ptop_objects *objects, const struct ptop_file_hint *hint,
                              struct ptop_object **out, struct ptop_error *err) {
    struct ptop_file_search search = {objects->symbols, &objects->roots, .hint = *hint,
                                      .is_of_other_processor =
                                          objects->machine != PTOP_OWN_MACHINE};
    TRY(ptop_file_search_run(&search, err));
    struct ptop_binary *binary = search.binary;
    const struct ptop_object found = {
        binary,
        search.path,
        (char *)ptop_base_name(search.path),
        binary ? *ptop_binary_build_id(binary) : hint->build_id,
        .is_reached = search.is_reached,
        .base = binary ? ptop_binary_base(binary) : hint->base,
        .is_program = hint->is_program || (binary && ptop_elf_is_program(ptop_binary_elf(binary)))};
    return intern_object(objects, &found, out, err);
}

static bool append_bytes(struct ptop_buffer *key, const void *bytes, size_t size,
                         struct ptop_error *err) {
    return ptop_buffer_append(key, (struct ptop_text){bytes, size}, err);
}

/* Sightings with equal keys are of one file. */
static bool make_key(struct ptop_buffer *key, const struct ptop_file_hint *hint,
                     struct ptop_error *err) {
    key->len = 0;
    TRY(append_bytes(key, hint->path, strlen(hint->path) + 1, err));
    if (hint->build_id.len)
        return append_bytes(key, hint->build_id.bytes, hint->build_id.len, err);
    struct stat file;
    if (!ptop_file_hint_stat(hint, &file)) {
        const uint64_t place[] = {(uint64_t)hint->process.pid, hint->start, hint->end,
                                  hint->file.inode};
        return hint->is_vdso || append_bytes(key, place, sizeof place, err);
    }
    const uint64_t identity[] = {file.st_dev, file.st_ino, (uint64_t)file.st_mtim.tv_sec,
                                 (uint64_t)file.st_mtim.tv_nsec, hint->end};
    return append_bytes(key, identity, sizeof identity, err);
}

static bool intern_alias(struct ptop_objects *objects, struct ptop_text key,
                         struct ptop_alias **out, struct ptop_error *err) {
    struct ptop_probe probe = {.hash = ptop_hash_bytes(key.at, key.len)};
    for (uint32_t row; ptop_index_next(&objects->alias_index, &probe, &row);) {
        *out = &objects->aliases.at[row];
        if (ptop_text_equal(key, (struct ptop_text){(*out)->key, (*out)->key_len}))
            return true;
    }
    TRY(PTOP_PUSH(&objects->aliases, err, (struct ptop_alias){.key_len = key.len}));
    *out = &objects->aliases.at[objects->aliases.len - 1];
    (*out)->key = ptop_text_copy(key, err);
    return (*out)->key &&
           ptop_index_add(&objects->alias_index, probe.hash, objects->aliases.len - 1, err);
}

bool ptop_objects_find(struct ptop_objects *objects, const struct ptop_file_hint *hint,
                       struct ptop_object **out, struct ptop_error *err) {
    struct ptop_alias *alias;
    TRY(make_key(&objects->key, hint, err));
    TRY(intern_alias(objects, ptop_buffer_text(&objects->key), &alias, err));
    /* A file that was out of reach through one process may be within reach through another. */
    if (!alias->object || (!alias->object->binary && alias->pid != hint->process.pid)) {
        TRY(search_for_object(objects, hint, &alias->object, err));
        alias->pid = hint->process.pid;
    } else if (alias->object->binary && hint->process.root) {
        ptop_binary_set_root(alias->object->binary, hint->process.root);
    }
    *out = alias->object;
    const struct ptop_program_name *program = hint->process.program;
    if (!(*out)->is_program || !program->link[0] || strcmp((*out)->name, program->file) != 0)
        return true;
    struct ptop_object renamed = **out;
    renamed.name = (char *)program->link;
    return intern_object(objects, &renamed, out, err);
}

void ptop_objects_free(struct ptop_objects *objects) {
    for (uint32_t i = 0; i < objects->all.len; i++)
        free_object(objects->all.at[i]);
    for (uint32_t i = 0; i < objects->aliases.len; i++)
        free(objects->aliases.at[i].key);
    free(objects->all.at);
    free(objects->aliases.at);
    ptop_index_free(&objects->object_index);
    ptop_index_free(&objects->alias_index);
    ptop_buffer_free(&objects->key);
    ptop_symbols_free(objects->symbols);
    ptop_roots_free(&objects->roots);
}

static const GElf_Phdr *code_segment(const struct ptop_binary *binary, uint64_t address) {
    size_t count;
    const GElf_Phdr *segments = ptop_binary_segments(binary, &count);
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == PT_LOAD && (segments[i].p_flags & PF_X) &&
            address - segments[i].p_vaddr < segments[i].p_memsz)
            return &segments[i];
    return NULL;
}

bool ptop_object_may_be_code(const struct ptop_object *object, uint64_t address) {
    return !object->binary || code_segment(object->binary, address);
}

const uint8_t *ptop_object_code_before(const struct ptop_object *object, uint64_t address,
                                       size_t bytes) {
    const GElf_Phdr *segment = object->binary ? code_segment(object->binary, address - 1) : NULL;
    if (!segment || address - segment->p_vaddr > segment->p_filesz)
        return NULL;
    size_t size;
    const uint8_t *file = (const uint8_t *)elf_rawfile(ptop_binary_elf(object->binary), &size);
    uint64_t offset = segment->p_offset + (address - segment->p_vaddr);
    return file && offset >= bytes && offset <= size ? file + offset - bytes : NULL;
}

struct ptop_call ptop_object_call_before(const struct ptop_object *object, uint64_t address) {
    const struct ptop_machine *machine = object->rules.machine;
    const uint8_t *code = ptop_object_code_before(object, address, machine->call_bytes);
    return code ? machine->call_before(code) : (struct ptop_call){.kind = PTOP_CALL_NONE};
}

uint64_t ptop_object_entry(const struct ptop_object *object) {
    GElf_Ehdr header;
    return object->binary && gelf_getehdr(ptop_binary_elf(object->binary), &header) ? header.e_entry
                                                                                    : 0;
}
