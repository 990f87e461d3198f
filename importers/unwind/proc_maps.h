/* importers/unwind/proc_maps.h: the kernel's list of what a process has mapped. */
#ifndef PTOP_IMPORTERS_UNWIND_PROC_MAPS_H
#define PTOP_IMPORTERS_UNWIND_PROC_MAPS_H

#include "core/base/text.h"

/* What the kernel puts after the path of a file that has been removed or replaced. */
#define PTOP_DELETED_SUFFIX " (deleted)"

/* As the kernel names the file of a mapping. The inode is 0 when that is not known. */
struct ptop_file_id {
    uint64_t device, inode;
};

struct ptop_mapping {
    uint64_t start, end, offset;
    struct ptop_text path; /* or a name such as "[vdso]", or empty */
    bool is_executable, is_deleted;
    struct ptop_file_id file;
    struct ptop_text build_id; /* its bytes; empty when it is not known */
};

/* /proc may have been mounted for another pid namespace, where the numbers mean other processes. */
bool ptop_proc_is_ours(void);

/* Appends a file of /proc, or nothing if it cannot be read. */
bool ptop_proc_append(const char *path, struct ptop_buffer *out, struct ptop_error *err);
/* Appends nothing for a process that is gone, or that hides its memory. */
bool ptop_maps_read(int32_t pid, struct ptop_buffer *out, struct ptop_error *err);
/* Takes the next line from the end part of such a buffer. */
bool ptop_maps_next(struct ptop_text *rest, struct ptop_mapping *out);

/* The pid by which a process knows itself, in its own namespace; 0 if it is gone. */
int32_t ptop_proc_inner_pid(int32_t pid);

#endif
