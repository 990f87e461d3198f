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

/* A copy of the binary that was at `path`, or else its debug file. */
bool ptop_search_binary(struct ptop_search *search, const char *path,
                        const struct ptop_build_id *id, struct ptop_elf *out);
/* A file with the DWARF that `binary` lacks, or else one with its symbol table. */
bool ptop_search_debug_file(struct ptop_search *search, const char *path,
                            const struct ptop_elf *binary, struct ptop_elf *out);
/* The file into which dwz moved what several debug files share. `link` may be relative to the
 * debug file, which is at `path`. */
bool ptop_search_shared_file(struct ptop_search *search, const char *path, const char *link,
                             const struct ptop_build_id *id, struct ptop_elf *out);

#endif
