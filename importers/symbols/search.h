/* importers/symbols/search.h: the places where binaries and their debug files are kept.
 * Each search leaves *out zeroed, and returns false, when it finds nothing. */
#ifndef PTOP_IMPORTERS_SYMBOLS_SEARCH_H
#define PTOP_IMPORTERS_SYMBOLS_SEARCH_H

#include "core/base/array.h"
#include "importers/symbols/debuginfod.h"

struct ptop_search {
    PTOP_ARRAY(char *) directories; /* the user's, then the system's */
    struct ptop_debuginfod servers;
};

/* Free it after a failure too. */
bool ptop_search_init(struct ptop_search *search, const char *const *directories, size_t count,
                      struct ptop_error *err);
void ptop_search_free(struct ptop_search *search);

/* Where a binary was found. Each path is tried in its root first, and then in ptop's own. */
struct ptop_search_start {
    struct ptop_search *search;
    const struct ptop_root *root;
    const char *path; /* as it was asked for */
    const struct ptop_elf *binary;
};

/* A copy of the binary that was at `path`, or else its debug file. */
bool ptop_search_binary(struct ptop_search *search, const char *path,
                        const struct ptop_build_id *id, struct ptop_elf *out);
/* A file with the DWARF that the binary lacks, or else one with its symbol table. */
bool ptop_search_debug_file(const struct ptop_search_start *start, struct ptop_elf *out);
/* The file into which dwz moved what several debug files share. `link` may be relative to the
 * debug file, which is at `path`. */
bool ptop_search_shared_file(const struct ptop_search_start *start, const char *path,
                             const char *link, const struct ptop_build_id *id,
                             struct ptop_elf *out);

/* Split DWARF has no build id, so the caller judges each file. */
struct ptop_file_test {
    bool (*accepts)(Elf *elf, void *context);
    void *context;
};
/* The .dwp file, in which all the .dwo files of the binary are packed. */
bool ptop_search_package(const struct ptop_search_start *start, struct ptop_file_test test,
                         struct ptop_elf *out);
/* The .dwo file that the compiler wrote as `name`, when it ran in `directory`. */
bool ptop_search_split_file(const struct ptop_search_start *start, const char *directory,
                            const char *name, struct ptop_file_test test, struct ptop_elf *out);

#endif
