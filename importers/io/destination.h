/* importers/io/destination.h: writes a file under a temporary name, and renames it when it is
 * complete. Standard output, a pipe or a device is written directly. */
#ifndef PTOP_IMPORTERS_IO_DESTINATION_H
#define PTOP_IMPORTERS_IO_DESTINATION_H

#include <limits.h>
#include <sys/types.h>

#include "core/base/error.h"

struct destination {
    const char *name; /* for messages */
    int descriptor;
    bool is_stream, replaces;
    mode_t mode;
    char path[PATH_MAX];      /* where links lead */
    char temporary[PATH_MAX]; /* "" while the file has no name */
};

bool destination_is_stdout(const char *path);
/* Fails as opening would, but creates nothing and never blocks. */
bool destination_check(const char *path, bool replaces, bool *is_occupied, struct ptop_error *err);
/* A replaced file keeps its mode and owner, unless `is_private`. Close it even on failure. */
bool destination_open(struct destination *out, const char *path, bool replaces, bool is_private,
                      struct ptop_error *err);
bool destination_commit(struct destination *destination, struct ptop_error *err);
/* Removes what was not committed. */
void destination_close(struct destination *destination);

/* Fills the error from errno. */
bool destination_fail(const char *name, struct ptop_error *err);

#endif
