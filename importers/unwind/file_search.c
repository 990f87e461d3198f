#include "importers/unwind/file_search.h"

#include <inttypes.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/vfs.h>
#include <unistd.h>

#define VDSO_NAME "linux-vdso.so.1"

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

/* On some file systems, stat and a mapping disagree. Btrfs has a device for each subvolume. An
 * overlay shows its own device, may set high bits in the inode, and keeps the old inode of a file
 * that it has copied up; there only the process's own path to a file that still exists is sure. */
static bool has_inode(const struct ptop_file_hint *hint, const struct ptop_located *file,
                      bool is_own_path) {
    const struct ptop_file_id *id = &hint->file;
    const bool is_same_inode = file->status.st_ino == id->inode;
    if (!id->inode || (is_same_inode && file->status.st_dev == id->device))
        return true;
    struct statfs system;
    TRY(statfs(file->access, &system) == 0);
    if (system.f_type == OVERLAYFS_SUPER_MAGIC)
        return (uint32_t)file->status.st_ino == (uint32_t)id->inode ||
               (is_own_path && !hint->is_deleted);
    return is_same_inode && (is_own_path || (uint32_t)system.f_type == BTRFS_SUPER_MAGIC);
}

static bool is_own_root(const struct ptop_file_hint *hint, const struct ptop_root *root) {
    return hint->process.is_root_known && root == hint->process.root;
}

bool ptop_file_hint_stat(const struct ptop_file_hint *hint, struct stat *out) {
    const struct ptop_root *root = hint->process.root;
    struct ptop_located file;
    TRY(hint->path[0] == '/' && !hint->is_deleted && ptop_root_locate(root, hint->path, &file));
    const bool is_right = has_inode(hint, &file, is_own_root(hint, root));
    *out = file.status;
    ptop_located_close(&file);
    return is_right;
}

static bool try_file(struct ptop_file_search *search, const struct ptop_root *root,
                     const char *path, bool is_own_path, struct ptop_error *err) {
    const struct ptop_file_hint *hint = &search->hint;
    struct ptop_located file;
    if (search->binary || !ptop_root_locate(root, path, &file))
        return true;
    const bool may_be_it = hint->build_id.len || has_inode(hint, &file, is_own_path);
    search->is_reached |= may_be_it && access(file.access, R_OK) == 0;
    const bool ok = !may_be_it || ptop_symbols_open_located(search->symbols, &file,
                                                            file.name[0] ? file.name : hint->path,
                                                            &hint->build_id, &search->binary, err);
    ptop_located_close(&file);
    if (search->binary && !hint->build_id.len && !has_layout(search->binary, hint->end))
        search->binary = NULL;
    if (search->binary && file.name[0])
        memcpy(search->path, file.name, strlen(file.name) + 1);
    if (search->binary && root)
        ptop_binary_set_root(search->binary, root);
    return ok;
}

static bool try_in_root(struct ptop_file_search *search, const struct ptop_root *root,
                        const char *path, struct ptop_error *err) {
    const struct ptop_file_hint *hint = &search->hint;
    const bool can_check = hint->build_id.len || hint->file.inode;
    if (path[0] != '/' || (!can_check && (hint->is_deleted || root != hint->process.root)))
        return true;
    const char *inner = ptop_root_inner_path(root, path);
    return (inner == path || try_file(search, root, inner, is_own_root(hint, root), err)) &&
           try_file(search, root, path, is_own_root(hint, root), err);
}

PTOP_PRINTF(3, 4)
static bool try_in_proc(struct ptop_file_search *search, struct ptop_error *err, const char *format,
                        ...) {
    char path[PATH_MAX];
    const int start = snprintf(path, sizeof path, "/proc/%" PRId32 "/", search->hint.process.pid);
    va_list arguments;
    va_start(arguments, format);
    const int len = vsnprintf(path + start, sizeof path - (size_t)start, format, arguments);
    va_end(arguments);
    return len < 0 || start + len >= PATH_MAX || try_file(search, NULL, path, false, err);
}

/* The kernel knows the inode, and where a relative path led. It shows a deleted program to its
 * owner, and a deleted library to a privileged user. */
static bool try_mapping(struct ptop_file_search *search, const struct ptop_mapping *mapping,
                        struct ptop_error *err) {
    struct ptop_file_hint *hint = &search->hint;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)mapping->path.len, mapping->path.at);
    if (!hint->file.inode) {
        hint->file = mapping->file;
        hint->is_deleted |= mapping->is_deleted;
    }
    return try_in_root(search, hint->process.root, path, err) &&
           try_in_proc(search, err, "map_files/%" PRIx64 "-%" PRIx64, mapping->start, mapping->end);
}

static bool try_process(struct ptop_file_search *search, struct ptop_error *err) {
    const struct ptop_file_hint *hint = &search->hint;
    struct ptop_buffer maps = {0};
    struct ptop_mapping mapping;
    bool ok = ptop_maps_read(hint->process.pid, &maps, err);
    for (struct ptop_text rest = ptop_buffer_text(&maps); ok && ptop_maps_next(&rest, &mapping);)
        ok = hint->start < mapping.start || hint->start >= mapping.end ||
             try_mapping(search, &mapping, err);
    ptop_buffer_free(&maps);
    return ok && (!(hint->is_program || hint->file.inode) || try_in_proc(search, err, "exe")) &&
           (hint->path[0] == '/' || try_in_proc(search, err, "cwd/%s", hint->path));
}

/* Every process of one kernel has the same vDSO. */
static bool try_own_vdso(struct ptop_file_search *search, struct ptop_error *err) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR); /* NOLINT */
    snprintf(search->path, sizeof search->path, VDSO_NAME);
    if (!header || search->is_of_other_processor || header->e_ident[EI_CLASS] != ELFCLASS64)
        return true;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    TRY(ptop_symbols_open_image(search->symbols, VDSO_NAME,
                                (struct ptop_text){(const char *)header, size}, &search->binary,
                                err));
    const struct ptop_build_id *wanted = &search->hint.build_id;
    if (search->binary && wanted->len &&
        !ptop_build_id_matches(wanted, ptop_binary_build_id(search->binary)))
        search->binary = NULL;
    return true;
}

bool ptop_file_search_run(struct ptop_file_search *search, struct ptop_error *err) {
    const struct ptop_file_hint *hint = &search->hint;
    const struct ptop_root *root = hint->process.root;
    const char *path = hint->path;
    if (hint->is_vdso)
        return try_own_vdso(search, err) &&
               (search->binary || !hint->build_id.len ||
                ptop_symbols_open(search->symbols, path, &hint->build_id, &search->binary, err));
    snprintf(search->path, sizeof search->path, "%s", ptop_root_inner_path(root, path));
    /* With nothing to check a file by, the kernel is asked first. */
    TRY(!(hint->build_id.len || hint->file.inode) || try_in_root(search, root, path, err));
    TRY(search->binary || !hint->process.pid || try_process(search, err));
    TRY(try_in_root(search, root, path, err));
    /* The process may have loaded the file before it changed its root, or ended unseen. */
    TRY(!root || try_in_root(search, NULL, path, err));
    for (uint32_t i = 0; !search->binary && i < search->roots->all.len; i++)
        TRY(search->roots->all.at[i] == root ||
            try_in_root(search, search->roots->all.at[i], path, err));
    TRY(path[0] == '/' || root || try_file(search, NULL, path, false, err));
    /* With no file at the path, one of that build id may still be in a symbol directory. */
    return search->binary || !hint->build_id.len ||
           ptop_symbols_open(search->symbols, path, &hint->build_id, &search->binary, err);
}
