/* record/launch/remote/portable_file.h: the portable ptop that is copied to a host. */
#ifndef PTOP_RECORD_LAUNCH_REMOTE_PORTABLE_FILE_H
#define PTOP_RECORD_LAUNCH_REMOTE_PORTABLE_FILE_H

#include <limits.h>

#include "core/base/text.h"

struct ptop_portable_file {
    char path[PATH_MAX];
    struct ptop_text bytes; /* mapped */
    uint64_t hash;          /* names the copy */
    uint32_t cksum;         /* as the POSIX tool computes it, so that a host can check its copy */
};

/* `machine` is as uname -m prints it on the host. Close the file even on failure. */
bool ptop_portable_file_open(const char *machine, struct ptop_portable_file *out,
                             struct ptop_error *err);
void ptop_portable_file_close(struct ptop_portable_file *file);

#endif
