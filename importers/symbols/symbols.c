#include "importers/symbols/symbols.h"

#include <stdlib.h>

#include "importers/symbols/binary.h"

struct ptop_symbols {
    struct ptop_search search;
    PTOP_ARRAY(struct ptop_binary *) binaries;
};

bool ptop_symbols_new(const char *const *directories, size_t count, struct ptop_symbols **out,
                      struct ptop_error *err) {
    TRY(PTOP_NEW(*out, 1, err));
    if (ptop_search_init(&(*out)->search, directories, count, err))
        return true;
    ptop_symbols_free(*out);
    *out = NULL;
    return false;
}

void ptop_symbols_free(struct ptop_symbols *symbols) {
    if (!symbols)
        return;
    for (uint32_t i = 0; i < symbols->binaries.len; i++)
        ptop_binary_free(symbols->binaries.at[i]);
    free(symbols->binaries.at);
    ptop_search_free(&symbols->search);
    free(symbols);
}

const struct ptop_debuginfod *ptop_symbols_go_online(struct ptop_symbols *symbols,
                                                     struct ptop_load_progress progress) {
    struct ptop_debuginfod *servers = &symbols->search.servers;
    servers->state = PTOP_DEBUGINFOD_ONLINE;
    servers->progress = progress;
    return servers;
}

/* What is NULL need not match. */
static struct ptop_binary *find_cached(const struct ptop_symbols *symbols,
                                       const struct stat *status, const struct ptop_build_id *id) {
    for (uint32_t i = 0; i < symbols->binaries.len; i++) {
        const struct ptop_elf *file = ptop_binary_file(symbols->binaries.at[i]);
        if ((!status || ptop_same_file(status, &file->status)) &&
            (!id || ptop_build_id_matches(id, &file->id)))
            return symbols->binaries.at[i];
    }
    return NULL;
}

static bool add_binary(struct ptop_symbols *symbols, const char *path, struct ptop_elf *file,
                       struct ptop_binary **out, struct ptop_error *err) {
    TRY(ptop_binary_new(&symbols->search, path, file, out, err));
    if (PTOP_PUSH(&symbols->binaries, err, *out))
        return true;
    ptop_binary_free(*out);
    *out = NULL;
    return false;
}

bool ptop_symbols_open_located(struct ptop_symbols *symbols, const struct ptop_located *file,
                               const char *path, const struct ptop_build_id *id,
                               struct ptop_binary **out, struct ptop_error *err) {
    if (id && !id->len)
        id = NULL;
    struct ptop_elf elf;
    *out = find_cached(symbols, &file->status, id);
    return *out || !ptop_elf_open_located(file, id, &elf) ||
           add_binary(symbols, path, &elf, out, err);
}

bool ptop_symbols_open(struct ptop_symbols *symbols, const char *path,
                       const struct ptop_build_id *id, struct ptop_binary **out,
                       struct ptop_error *err) {
    struct ptop_located located;
    *out = NULL;
    TRY(!ptop_root_locate(NULL, path, &located) ||
        ptop_symbols_open_located(symbols, &located, path, id, out, err));
    if (*out || !id || !id->len || (*out = find_cached(symbols, NULL, id)))
        return true;
    struct ptop_elf file;
    return !ptop_search_binary(&symbols->search, path, id, &file) ||
           add_binary(symbols, path, &file, out, err);
}

bool ptop_symbols_open_image(struct ptop_symbols *symbols, const char *name, struct ptop_text image,
                             struct ptop_binary **out, struct ptop_error *err) {
    *out = NULL;
    struct ptop_elf file;
    if (!ptop_elf_copy(image, &file))
        return true;
    if (!(*out = find_cached(symbols, &file.status, &file.id)))
        return add_binary(symbols, name, &file, out, err);
    ptop_elf_close(&file);
    return true;
}
