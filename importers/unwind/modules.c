#include "importers/unwind/modules.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/bisect.h"
#include "core/base/path.h"
#include "importers/unwind/proc_maps.h"

#define VDSO_MAPPING "[vdso]"

static struct ptop_modules *new_list(size_t room, struct ptop_error *err) {
    struct ptop_modules *list = ptop_allocate(1, sizeof *list + room * sizeof *list->at, err);
    if (list)
        list->references = 1;
    return list;
}

static int by_start(const void *left, const void *right) {
    const struct ptop_module *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static bool add_entry(struct ptop_objects *objects, struct ptop_process_view process,
                      const struct ptop_loaded_file *entry, struct ptop_modules *list,
                      struct ptop_error *err) {
    struct ptop_text name = ptop_text_of(entry->path);
    const bool is_deleted = ptop_text_strip_suffix(&name, PTOP_DELETED_SUFFIX);
    char path[PATH_MAX];
    name.len = PTOP_MIN(name.len, sizeof path - 1);
    memcpy(path, name.at, name.len);
    path[name.len] = '\0';
    const struct ptop_file_hint hint = {
        .path = path,
        .build_id = entry->build_id,
        .process = process,
        .start = entry->start,
        .base = entry->start - entry->bias,
        .end = entry->end - entry->bias,
        .is_program = list->len == 0,
        .is_deleted = is_deleted,
        /* A library that was found through an empty part of a search path has no slash either. */
        .is_vdso = list->len > 0 && !strchr(path, '/') && strstr(path, "vdso"),
    };
    struct ptop_module *module = &list->at[list->len++];
    *module = (struct ptop_module){.start = entry->start, .end = entry->end, .bias = entry->bias};
    if (hint.is_vdso)
        list->vdso = entry->start;
    return ptop_objects_find(objects, &hint, &module->object, err);
}

bool ptop_modules_from_loader(struct ptop_objects *objects, struct ptop_process_view process,
                              const struct ptop_loaded_files *files, struct ptop_modules **out,
                              struct ptop_error *err) {
    *out = NULL;
    struct ptop_modules *list = new_list(files->len, err);
    TRY(list);
    for (uint32_t i = 0; i < files->len; i++) {
        if (!add_entry(objects, process, &files->at[i], list, err)) {
            free(list);
            return false;
        }
    }
    list->program = list->at[0];
    qsort(list->at, list->len, sizeof *list->at, by_start);
    *out = list;
    return true;
}

/* A mapping starts at a page, and so may start a little before its segment. */
static bool find_bias(const struct ptop_binary *binary, const struct ptop_mapping *mapping,
                      uint64_t *out) {
    size_t count;
    const GElf_Phdr *segments = ptop_binary_segments(binary, &count);
    for (const GElf_Phdr *segment = segments; segment < segments + count; segment++) {
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
            segment->p_offset < mapping->offset + (mapping->end - mapping->start) &&
            mapping->offset < segment->p_offset + segment->p_filesz) {
            *out = mapping->start - mapping->offset + segment->p_offset - segment->p_vaddr;
            return true;
        }
    }
    return false;
}

/* For a file that cannot be read. JIT compilers map shared memory and deleted scratch files. */
static bool looks_like_binary(const char *path, bool is_deleted) {
    return strncmp(path, "/dev/", strlen("/dev/")) != 0 &&
           (!is_deleted || strstr(ptop_base_name(path), ".so"));
}

static bool read_mapping(struct ptop_objects *objects, struct ptop_process_view process,
                         const struct ptop_modules *listed, const struct ptop_mapping *mapping,
                         struct ptop_module *out, struct ptop_error *err) {
    *out = (struct ptop_module){.start = mapping->start, .end = mapping->end};
    bool is_vdso = ptop_text_is(mapping->path, VDSO_MAPPING);
    bool is_file = mapping->path.len > 0 && mapping->path.at[0] == '/';

    /* Prefer the loader's list, which has build ids. The program may also have remapped its code
     * onto huge pages. */
    const struct ptop_module *known =
        listed && listed->program.end ? ptop_modules_find(listed, mapping->end - 1) : NULL;
    if (known && known->object &&
        (known->start == listed->program.start || is_vdso ||
         (mapping->is_deleted && ptop_text_is(mapping->path, known->object->path)))) {
        *out = *known;
        return true;
    }
    if (!is_file && !is_vdso)
        return true;

    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)mapping->path.len, mapping->path.at);
    struct ptop_build_id id = {.len = 0};
    if (mapping->build_id.len)
        id = ptop_build_id_of_bytes(mapping->build_id.at, mapping->build_id.len);
    const struct ptop_file_hint hint = {.path = path,
                                        .build_id = id,
                                        .file = mapping->file,
                                        .process = process,
                                        .start = mapping->start,
                                        .is_vdso = is_vdso,
                                        .is_deleted = mapping->is_deleted};
    struct ptop_object *object;
    TRY(ptop_objects_find(objects, &hint, &object, err));
    /* JIT compilers also map files, and those are not binaries. */
    if (object->binary && find_bias(object->binary, mapping, &out->bias)) {
        out->object = object;
    } else if (!object->binary &&
               (is_vdso || hint.build_id.len ||
                (!object->is_reached && looks_like_binary(path, mapping->is_deleted)))) {
        out->object = object;
        out->bias = mapping->start - mapping->offset;
    }
    return true;
}

/* An exec keeps the pid, but moves the program and the vDSO. */
static bool is_same_image(struct ptop_text maps, const struct ptop_modules *listed) {
    bool has_program = false;
    for (struct ptop_mapping mapping; ptop_maps_next(&maps, &mapping);) {
        TRY(!listed->vdso || !ptop_text_is(mapping.path, VDSO_MAPPING) ||
            mapping.start == listed->vdso);
        has_program |=
            mapping.start <= listed->program.start && listed->program.start < mapping.end;
    }
    return has_program;
}

static bool read_mappings(struct ptop_objects *objects, struct ptop_process_view process,
                          const struct ptop_modules *listed, struct ptop_text maps,
                          struct ptop_modules **out, struct ptop_error *err) {
    struct ptop_mapping mapping;
    size_t count = 0;
    for (struct ptop_text rest = maps; ptop_maps_next(&rest, &mapping);)
        count += mapping.is_executable;
    if (count == 0 || (listed && listed->program.end && !is_same_image(maps, listed)))
        return true;
    struct ptop_modules *list = new_list(count, err);
    TRY(list);
    while (ptop_maps_next(&maps, &mapping)) {
        if (!mapping.is_executable)
            continue;
        struct ptop_module *module = &list->at[list->len++];
        if (!read_mapping(objects, process, listed, &mapping, module, err)) {
            free(list);
            return false;
        }
        list->has_made_code |= !module->object && !ptop_text_is(mapping.path, "[vsyscall]");
    }
    qsort(list->at, list->len, sizeof *list->at, by_start);
    *out = list;
    return true;
}

bool ptop_modules_from_process(struct ptop_objects *objects, struct ptop_process_view process,
                               const struct ptop_modules *listed, struct ptop_modules **out,
                               struct ptop_error *err) {
    struct ptop_buffer maps = {0};
    *out = NULL;
    bool ok = ptop_maps_read(process.pid, &maps, err) &&
              read_mappings(objects, process, listed, ptop_buffer_text(&maps), out, err);
    ptop_buffer_free(&maps);
    return ok;
}

static bool has_loaded(struct ptop_text maps, const struct ptop_loaded_files *files) {
    uint32_t found = 0;
    for (struct ptop_mapping mapping; ptop_maps_next(&maps, &mapping);)
        for (uint32_t i = 0; i < files->len; i++)
            found += mapping.start <= files->at[i].start && files->at[i].start < mapping.end;
    return found == files->len;
}

bool ptop_modules_find_process(int32_t inner_pid, const struct ptop_loaded_files *files,
                               int32_t *out, struct ptop_error *err) {
    *out = 0;
    DIR *processes = ptop_proc_is_ours() ? opendir("/proc") : NULL;
    if (!processes)
        return true;
    struct ptop_buffer maps = {0};
    uint32_t matches = 0;
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(processes));) {
        const int32_t pid = (int32_t)strtol(entry->d_name, NULL, 10);
        if (pid <= 0 || pid == inner_pid || ptop_proc_inner_pid(pid) != inner_pid)
            continue;
        maps.len = 0;
        ok = ptop_maps_read(pid, &maps, err);
        if (has_loaded(ptop_buffer_text(&maps), files))
            *out = matches++ ? 0 : pid;
    }
    closedir(processes);
    ptop_buffer_free(&maps);
    return ok;
}

static bool holds(const struct ptop_module *outer, const struct ptop_module *inner) {
    return outer && outer->end >= inner->end && outer->object == inner->object &&
           outer->bias == inner->bias;
}

static void append_modules(struct ptop_modules *list, const struct ptop_modules *from,
                           uint32_t first, uint32_t end) {
    if (first < end)
        memcpy(list->at + list->len, from->at + first, (end - first) * sizeof *list->at);
    list->len += end - first;
}

bool ptop_modules_with_mapping(struct ptop_objects *objects, struct ptop_process_view process,
                               const struct ptop_modules *before,
                               const struct ptop_mapping *mapping, struct ptop_modules **out,
                               bool *replaces, struct ptop_error *err) {
    struct ptop_module added;
    *out = NULL;
    *replaces = false;
    TRY(read_mapping(objects, process, NULL, mapping, &added, err));
    if (added.start >= added.end || holds(ptop_modules_find(before, added.start), &added))
        return true;
    const uint32_t len = before ? before->len : 0;
    /* The rows from `first` up to `end` overlap the new one. What is left of them stays. */
    uint32_t first, end;
    PTOP_BISECT(first, len, before->at[first].end <= added.start);
    for (end = first; end < len && before->at[end].start < added.end; end++)
        *replaces |= before->at[end].object != added.object || before->at[end].bias != added.bias;
    struct ptop_modules *list = new_list((size_t)len + 2, err);
    TRY(list);
    append_modules(list, before, 0, first);
    if (first < end && before->at[first].start < added.start) {
        list->at[list->len] = before->at[first];
        list->at[list->len++].end = added.start;
    }
    list->at[list->len++] = added;
    if (first < end && before->at[end - 1].end > added.end) {
        list->at[list->len] = before->at[end - 1];
        list->at[list->len++].start = added.end;
    }
    append_modules(list, before, end, len);
    *out = list;
    return true;
}

const struct ptop_module *ptop_modules_find(const struct ptop_modules *modules, uint64_t address) {
    uint32_t started;
    PTOP_BISECT(started, modules ? modules->len : 0, modules->at[started].start <= address);
    return started > 0 && address < modules->at[started - 1].end ? &modules->at[started - 1] : NULL;
}

struct ptop_modules *ptop_modules_share(struct ptop_modules *modules) {
    if (modules)
        modules->references++;
    return modules;
}

void ptop_modules_release(struct ptop_modules *modules) {
    if (modules && --modules->references == 0)
        free(modules);
}
