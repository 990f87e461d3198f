#include "importers/symbols/search.h"

#include <dirent.h>
#include <elfutils/libdwelf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "core/base/path.h"

#define SYSTEM_DIRECTORY "/usr/lib/debug"

struct quest {
    const struct ptop_root *root;
    const struct ptop_build_id *id; /* NULL: go by the test, or else by the checksum */
    struct ptop_file_test test;
    uint32_t checksum;
    bool wants_dwarf;
    struct ptop_elf *best;
};

bool ptop_search_init(struct ptop_search *search, const char *const *directories, size_t count,
                      struct ptop_error *err) {
    *search = (struct ptop_search){0};
    TRY(PTOP_RESERVE(&search->directories, count + 1, err));
    for (size_t i = 0; i <= count; i++) {
        char *copy =
            ptop_text_copy(ptop_text_of(i < count ? directories[i] : SYSTEM_DIRECTORY), err);
        TRY(copy);
        search->directories.at[search->directories.len++] = copy;
    }
    return true;
}

void ptop_search_free(struct ptop_search *search) {
    for (uint32_t i = 0; i < search->directories.len; i++)
        free(search->directories.at[i]);
    free(search->directories.at);
    ptop_debuginfod_free(&search->servers);
}

static bool has_checksum(Elf *elf, uint32_t checksum) {
    size_t len;
    const char *bytes = elf_rawfile(elf, &len);
    return bytes && crc32_z(0, (const Bytef *)bytes, len) == checksum;
}

/* Keeps or closes the file. True when the quest is over. */
static bool consider(struct quest *quest, struct ptop_elf *file) {
    const bool is_right =
        quest->id || (quest->test.accepts ? quest->test.accepts(file->elf, quest->test.context)
                                          : has_checksum(file->elf, quest->checksum));
    const bool is_enough = is_right && (!quest->wants_dwarf || ptop_elf_has_dwarf(file->elf));
    if (is_enough ||
        (is_right && !quest->best->elf && ptop_elf_has_section(file->elf, ".symtab"))) {
        ptop_elf_close(quest->best);
        *quest->best = *file;
    } else {
        ptop_elf_close(file);
    }
    return is_enough;
}

static bool try_in_root(struct quest *quest, const struct ptop_root *root, const char *path) {
    struct ptop_located located;
    struct ptop_elf file;
    TRY(ptop_root_locate(root, path, &located));
    const bool is_open = ptop_elf_open_located(&located, quest->id, &file);
    ptop_located_close(&located);
    return is_open && consider(quest, &file);
}

PTOP_PRINTF(2, 3) static bool try_path(struct quest *quest, const char *format, ...) {
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    const int len = vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    return len > 0 && len < PATH_MAX &&
           ((quest->root && try_in_root(quest, quest->root, path)) ||
            try_in_root(quest, NULL, path));
}

/* A Breakpad id is only the start of the file's name. */
static bool try_prefix(struct quest *quest, const char *directory, const char *hex) {
    enum { SHORTEST_ID_DIGITS = 16 };
    char path[PATH_MAX];
    const int len = snprintf(path, sizeof path, "%s/.build-id/%.2s", directory, hex);
    DIR *listing = len < PATH_MAX ? opendir(path) : NULL;
    if (!listing)
        return false;
    bool is_over = false;
    for (const struct dirent *entry; !is_over && (entry = readdir(listing));)
        is_over = strncmp(entry->d_name, hex + 2, SHORTEST_ID_DIGITS - 2) == 0 &&
                  try_path(quest, "%s/%s", path, entry->d_name);
    closedir(listing);
    return is_over;
}

static bool try_build_id(struct quest *quest, const char *directory, const char *suffix) {
    const struct ptop_build_id_text hex = ptop_build_id_format(quest->id);
    if (quest->id->is_breakpad)
        return try_prefix(quest, directory, hex.at);
    return try_path(quest, "%s/.build-id/%.2s/%s%s", directory, hex.at, hex.at + 2, suffix);
}

static bool try_directories(const struct ptop_search *search, struct quest *quest,
                            const char *name) {
    /* perf's cache has a folder for each build id. */
    static const char *const suffixes[] = {"", ".debug", "/elf", "/debug", "/vdso"};
    for (size_t s = 0; s < PTOP_COUNT(suffixes); s++)
        for (uint32_t i = 0; i < search->directories.len; i++)
            if (try_path(quest, "%s/%s%s", search->directories.at[i], name, suffixes[s]) ||
                try_build_id(quest, search->directories.at[i], suffixes[s]))
                return true;
    return false;
}

static bool try_servers(struct ptop_search *search, struct quest *quest) {
    struct ptop_elf file;
    return ptop_debuginfod_fetch(&search->servers, quest->id, &file) && consider(quest, &file);
}

static bool try_debug_link(const struct ptop_search *search, struct quest *quest, const char *path,
                           const char *link) {
    const int folder = ptop_folder_length(path);
    if (try_path(quest, "%.*s%s", folder, path, link) ||
        try_path(quest, "%.*s.debug/%s", folder, path, link))
        return true;
    for (uint32_t i = 0; i < search->directories.len; i++)
        if (try_path(quest, "%s/%s", search->directories.at[i], link) ||
            try_path(quest, "%s/%.*s%s", search->directories.at[i], folder, path, link))
            return true;
    return false;
}

bool ptop_search_binary(struct ptop_search *search, const char *path,
                        const struct ptop_build_id *id, struct ptop_elf *out) {
    *out = (struct ptop_elf){0};
    struct quest quest = {.id = id, .best = out};
    return try_directories(search, &quest, ptop_base_name(path)) || try_servers(search, &quest);
}

static const char *real_path(const struct ptop_search_start *start) {
    return start->binary->path ? start->binary->path : start->path;
}

bool ptop_search_debug_file(const struct ptop_search_start *start, struct ptop_elf *out) {
    struct ptop_search *search = start->search;
    const struct ptop_elf *binary = start->binary;
    *out = (struct ptop_elf){0};
    struct quest quest = {start->root, binary->id.len ? &binary->id : NULL, .wants_dwarf = true,
                          .best = out};
    const char *link = dwelf_elf_gnu_debuglink(binary->elf, &quest.checksum);
    return (quest.id && try_directories(search, &quest, ptop_base_name(start->path))) ||
           (link && try_debug_link(search, &quest, real_path(start), link)) ||
           (quest.id && try_servers(search, &quest)) || out->elf;
}

bool ptop_search_shared_file(const struct ptop_search_start *start, const char *path,
                             const char *link, const struct ptop_build_id *id,
                             struct ptop_elf *out) {
    *out = (struct ptop_elf){0};
    struct ptop_search *search = start->search;
    struct quest quest = {start->root, id, .best = out};
    const int folder = link[0] == '/' ? 0 : ptop_folder_length(path);
    return id->len &&
           (try_path(&quest, "%.*s%s", folder, path, link) ||
            try_directories(search, &quest, ptop_base_name(link)) || try_servers(search, &quest));
}

/* Beside the binary, and in each directory. */
static bool try_nearby(const struct ptop_search_start *start, struct quest *quest, const char *name,
                       const char *suffix) {
    const char *path = real_path(start);
    bool is_over = try_path(quest, "%.*s%s%s", ptop_folder_length(path), path, name, suffix);
    for (uint32_t i = 0; !is_over && i < start->search->directories.len; i++)
        is_over = try_path(quest, "%s/%s%s", start->search->directories.at[i], name, suffix);
    return is_over;
}

bool ptop_search_package(const struct ptop_search_start *start, struct ptop_file_test test,
                         struct ptop_elf *out) {
    *out = (struct ptop_elf){0};
    struct quest quest = {start->root, .test = test, .best = out};
    return try_nearby(start, &quest, ptop_base_name(real_path(start)), ".dwp") ||
           try_path(&quest, SYSTEM_DIRECTORY "%s.dwp", real_path(start));
}

bool ptop_search_split_file(const struct ptop_search_start *start, const char *directory,
                            const char *name, struct ptop_file_test test, struct ptop_elf *out) {
    *out = (struct ptop_elf){0};
    struct quest quest = {start->root, .test = test, .best = out};
    if (try_path(&quest, "%s/%s", name[0] == '/' ? "" : directory, name))
        return true;
    /* The whole build tree may have moved, or any part of it, so each tail of the path is tried. */
    for (const char *tail = name; tail; tail = strchr(tail, '/')) {
        tail += strspn(tail, "/");
        if (try_nearby(start, &quest, tail, ""))
            return true;
    }
    return false;
}
