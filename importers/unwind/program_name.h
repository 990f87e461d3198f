/* importers/unwind/program_name.h: the symbolic link by which a program was started. The kernel
 * shows only its target, but Debian's redis-server is a link to redis-check-rdb. */
#ifndef PTOP_IMPORTERS_UNWIND_PROGRAM_NAME_H
#define PTOP_IMPORTERS_UNWIND_PROGRAM_NAME_H

#include "importers/symbols/roots.h"

/* Two file names without folders. Both are empty unless the program was started by a link. */
struct ptop_program_name {
    char file[NAME_MAX + 1], link[NAME_MAX + 1];
};

void ptop_program_name_read(int32_t pid, const struct ptop_root *root,
                            struct ptop_program_name *out);

#endif
