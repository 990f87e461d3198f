/* importers/symbols/roots.h: the files of a process that has another root directory or other
 * mounts than ptop, as in a container or a chroot. A NULL root stands for ptop's own. */
#ifndef PTOP_IMPORTERS_SYMBOLS_ROOTS_H
#define PTOP_IMPORTERS_SYMBOLS_ROOTS_H

#include <limits.h>
#include <sys/stat.h>

#include "core/base/array.h"

/* While it has users, its files stay within reach, even after the last process in it has ended.
 * Without users it has no files, and may later stand for another root. */
struct ptop_root;

/* Zeroed roots are empty. They own each root. */
struct ptop_roots {
    PTOP_ARRAY(struct ptop_root *) all;
};

/* The caller becomes a user of *out. *is_known is false if the process is gone or hidden. */
bool ptop_roots_of_process(struct ptop_roots *roots, int32_t pid, struct ptop_root **out,
                           bool *is_known, struct ptop_error *err);
void ptop_roots_free(struct ptop_roots *roots);
struct ptop_root *ptop_root_share(struct ptop_root *root);
void ptop_root_release(struct ptop_root *root);

/* A file or directory that was found, and not yet opened for reading. */
struct ptop_located {
    char access[PATH_MAX]; /* the path by which ptop can open it, until it is closed */
    char name[PATH_MAX];   /* its path in the root, without links; "" if it has none */
    struct stat status;
    int descriptor;
};

/* Symbolic links lead where they would for the process. False if there is no such file. */
bool ptop_root_locate(const struct ptop_root *root, const char *path, struct ptop_located *out);
void ptop_located_close(struct ptop_located *file);

/* /proc/PID/maps spells a path in a chroot from outside. This takes the chroot's own path off. */
const char *ptop_root_inner_path(const struct ptop_root *root, const char *path);
/* The path by which ptop can open the root's /tmp, for as long as the root has users. NULL if it
 * has no such directory. */
const char *ptop_root_tmp(struct ptop_root *root);

#endif
