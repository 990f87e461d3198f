/* record/target/loader/loader.h: whether the dynamic loader of a program can take the preload.
 *
 * Both ptop and the preload ask before they start a program. These functions write only to the
 * stack and to errno, so they are safe in a child of vfork. They follow at most 5 scripts, and read
 * at most 64 program headers, 64 dynamic entries and the first 4 MiB of a loader. */
#ifndef PTOP_RECORD_TARGET_LOADER_LOADER_H
#define PTOP_RECORD_TARGET_LOADER_LOADER_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum ptop_obstacle {
    PTOP_NO_OBSTACLE,
    PTOP_IS_MISSING,
    PTOP_IS_UNREADABLE,
    PTOP_IS_PRIVILEGED, /* setuid, setgid, or with file capabilities */
    PTOP_IS_FOR_OTHER_MACHINE,
    PTOP_IS_STATIC,
    PTOP_HAS_OTHER_LIBC, /* not glibc, or one that is older than the preload's */
};

struct ptop_file_identity {
    uint64_t device, inode;
};

/* What execvp searches when PATH is not set. */
#define PTOP_DEFAULT_PATH "/bin:/usr/bin"

/* As execveat names it: an empty path means the descriptor itself. */
struct ptop_program {
    int directory;
    const char *path;
    const char *search_path; /* as in PATH, for a name without a slash; NULL for no search */
};

/* The loader of the calling program; zeroed if it has none. */
struct ptop_file_identity ptop_own_loader(void);

/* `usable_loader` is accepted without being read. It may be zeroed. */
enum ptop_obstacle ptop_find_obstacle(struct ptop_program program,
                                      struct ptop_file_identity usable_loader);

/* A static program would pass the preload on to any child, unchecked. So it gets the preload only
 * where sampling its children from outside would not do. */
static inline bool ptop_gets_preload(enum ptop_obstacle obstacle, bool needs_preload) {
    return obstacle == PTOP_NO_OBSTACLE || (obstacle == PTOP_IS_STATIC && needs_preload);
}

/* A program that needs no library counts as static, even if it has a loader, as Go's position-
 * independent ones do. It may use the thread pointer for itself, and libc's code would then crash.
 */
bool ptop_names_library(const Elf64_Dyn *entries, size_t count);

#endif
