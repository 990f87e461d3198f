/* importers/unwind/file_search.h: finding the very file that a process has loaded. It may have been
 * deleted or replaced since, and in a container the same path leads to another file. */
#ifndef PTOP_IMPORTERS_UNWIND_FILE_SEARCH_H
#define PTOP_IMPORTERS_UNWIND_FILE_SEARCH_H

#include "importers/symbols/symbols.h"
#include "importers/unwind/proc_maps.h"
#include "importers/unwind/program_name.h"

/* How to reach the files of a process. */
struct ptop_process_view {
    int32_t pid;            /* 0 when /proc cannot help */
    struct ptop_root *root; /* where it, or else its parent, was last seen; NULL for ptop's own */
    bool is_root_known;     /* the process itself was seen there */
    const struct ptop_program_name *program;
};

/* What a process says of a file that it has loaded. */
struct ptop_file_hint {
    const char *path;
    struct ptop_build_id build_id;
    struct ptop_file_id file;
    struct ptop_process_view process;
    uint64_t start; /* an address within its mapping */
    uint64_t base;  /* of its first segment, as the file counts; 0 when unknown */
    uint64_t end;   /* of its last segment, as the file counts; 0 when unknown */
    bool is_program, is_vdso, is_deleted;
};

/* The caller fills the first four, and zeroes the rest. */
struct ptop_file_search {
    struct ptop_symbols *symbols;
    const struct ptop_roots *roots; /* of other processes, in case this one's was never seen */
    struct ptop_file_hint hint;
    bool is_of_other_processor;

    struct ptop_binary *binary; /* NULL when no usable file was found */
    bool is_reached;            /* then without a binary it is some other kind of file */
    char path[PATH_MAX];        /* with links resolved, where that could be done */
};

bool ptop_file_search_run(struct ptop_file_search *search, struct ptop_error *err);
/* False unless the hint's path leads to a file that its inode, if it has one, does not rule out. */
bool ptop_file_hint_stat(const struct ptop_file_hint *hint, struct stat *out);

#endif
