#include "importers/unwind/objects.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "importers/unwind/proc_maps.h"

#define VDSO_NAME "linux-vdso.so.1"

struct ptop_alias {
    char *key;
    size_t key_len;
    struct ptop_object *object;
    int32_t pid; /* through which it was last sought */
};

/* One search for the file of a sighting. */
struct search {
    struct ptop_symbols *symbols;
    const struct ptop_file_hint *hint;
    struct ptop_binary *binary;
    char path[PATH_MAX];
};

/* Without a build id, its size in memory is all that tells a file from its replacement. */
static bool has_layout(const struct ptop_binary *binary, uint64_t end) {
    size_t count;
    const GElf_Phdr *segments = ptop_binary_segments(binary, &count);
    uint64_t own_end = 0;
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == PT_LOAD)
            own_end = PTOP_MAX(own_end, segments[i].p_vaddr + segments[i].p_memsz);
    return end == 0 || end == own_end;
}

static bool try_path(struct search *search, struct ptop_error *err, const char *format, ...)
    PTOP_PRINTF(3, 4);
static bool try_path(struct search *search, struct ptop_error *err, const char *format, ...) {
    const struct ptop_file_hint *hint = search->hint;
    if (search->binary)
        return true;
    char path[PATH_MAX], real[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    int len = vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    if (len < 0 || (size_t)len >= sizeof path || access(path, R_OK) != 0)
        return true;

    /* A link in /proc may lead to a file that has no name here. */
    struct stat linked, named;
    bool has_name = realpath(path, real) && stat(path, &linked) == 0 && stat(real, &named) == 0 &&
                    linked.st_dev == named.st_dev && linked.st_ino == named.st_ino;
    TRY(ptop_symbols_open(search->symbols, has_name ? real : path, &hint->build_id, &search->binary,
                          err));
    if (search->binary && !hint->build_id.len && !has_layout(search->binary, hint->end))
        search->binary = NULL;
    if (search->binary && has_name)
        memcpy(search->path, real, strlen(real) + 1);
    return true;
}

/* The kernel knows where a relative path led, and may show a deleted file to a privileged user. */
static bool try_mapping(struct search *search, struct ptop_error *err) {
    const struct ptop_file_hint *hint = search->hint;
    struct ptop_buffer maps = {0};
    struct ptop_mapping mapping;
    bool ok = ptop_maps_read(hint->pid, &maps, err);
    for (struct ptop_text rest = ptop_buffer_text(&maps); ok && ptop_maps_next(&rest, &mapping);) {
        if (hint->start < mapping.start || hint->start >= mapping.end)
            continue;
        ok = (mapping.is_deleted ||
              try_path(search, err, "%.*s", (int)mapping.path.len, mapping.path.at)) &&
             try_path(search, err, "/proc/%" PRId32 "/map_files/%" PRIx64 "-%" PRIx64, hint->pid,
                      mapping.start, mapping.end);
        break;
    }
    ptop_buffer_free(&maps);
    return ok;
}

/* Every process of one kernel has the same vDSO. */
static bool try_own_vdso(struct search *search, struct ptop_error *err) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR); /* NOLINT */
    snprintf(search->path, sizeof search->path, VDSO_NAME);
    if (!header || header->e_ident[EI_CLASS] != ELFCLASS64)
        return true;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    TRY(ptop_symbols_open_image(search->symbols, VDSO_NAME,
                                (struct ptop_text){(const char *)header, size}, &search->binary,
                                err));
    const struct ptop_build_id *wanted = &search->hint->build_id;
    if (search->binary && wanted->len &&
        !ptop_build_id_matches(wanted, ptop_binary_build_id(search->binary)))
        search->binary = NULL;
    return true;
}

static bool run_search(struct search *search, struct ptop_error *err) {
    const struct ptop_file_hint *hint = search->hint;
    const char *path = hint->path;
    int32_t pid = hint->pid;
    if (hint->is_vdso)
        return try_own_vdso(search, err);
    snprintf(search->path, sizeof search->path, "%s", path);
    TRY(path[0] != '/' || try_path(search, err, "%s", path));
    if (pid && !search->binary) {
        TRY(!hint->is_program || try_path(search, err, "/proc/%" PRId32 "/exe", pid));
        TRY(try_mapping(search, err));
        TRY(try_path(search, err, "/proc/%" PRId32 "/%s/%s", pid, path[0] == '/' ? "root" : "cwd",
                     path));
    }
    TRY(path[0] == '/' || try_path(search, err, "%s", path));
    /* With no file at the path, one of that build id may still be in a symbol directory. */
    return search->binary || !hint->build_id.len ||
           ptop_symbols_open(search->symbols, path, &hint->build_id, &search->binary, err);
}

static void free_object(struct ptop_object *object) {
    ptop_rules_free(&object->rules);
    ptop_map_free(&object->chain_by_address);
    free(object->path);
    free(object);
}

static bool intern_object(struct ptop_objects *objects, const struct search *search,
                          struct ptop_object **out, struct ptop_error *err) {
    const struct ptop_build_id *id =
        search->binary ? ptop_binary_build_id(search->binary) : &search->hint->build_id;
    struct ptop_probe probe = {.hash = ptop_hash_bytes(search->path, strlen(search->path))};
    for (uint32_t row; ptop_index_next(&objects->object_index, &probe, &row);) {
        *out = objects->all.at[row];
        if ((*out)->binary == search->binary && strcmp((*out)->path, search->path) == 0 &&
            (*out)->build_id.len == id->len &&
            memcmp((*out)->build_id.bytes, id->bytes, id->len) == 0)
            return true;
    }
    struct ptop_object *object;
    TRY(PTOP_NEW(object, 1, err));
    object->binary = search->binary;
    object->rules.machine = objects->machine;
    object->build_id = *id;
    object->is_program = search->hint->is_program;
    object->path = ptop_text_copy(ptop_text_of(search->path), err);
    if (!object->path || !PTOP_PUSH(&objects->all, err, object)) {
        free_object(object);
        return false;
    }
    *out = object;
    return ptop_index_add(&objects->object_index, probe.hash, objects->all.len - 1, err);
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
    if (hint->path[0] != '/' || stat(hint->path, &file) != 0) {
        const uint64_t place[] = {(uint64_t)hint->pid, hint->start, hint->end};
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
    if (!alias->object || (!alias->object->binary && alias->pid != hint->pid)) {
        struct search search = {.symbols = objects->symbols, .hint = hint};
        TRY(run_search(&search, err) && intern_object(objects, &search, &alias->object, err));
        alias->pid = hint->pid;
    }
    *out = alias->object;
    return true;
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
