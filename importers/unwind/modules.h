/* importers/unwind/modules.h: where a process had its code at one moment.
 * A list never changes, and is shared by counting references. */
#ifndef PTOP_IMPORTERS_UNWIND_MODULES_H
#define PTOP_IMPORTERS_UNWIND_MODULES_H

#include "importers/unwind/events.h"
#include "importers/unwind/objects.h"

struct ptop_module {
    uint64_t start, end, bias;
    struct ptop_object *object; /* NULL for code that was made at run time */
};

struct ptop_modules {
    uint32_t references, len;
    struct ptop_module program; /* zeroed unless the list is the loader's */
    uint64_t vdso;              /* its start, or 0 */
    bool has_made_code;
    struct ptop_module at[]; /* by start */
};

/* From the loader's list, which is not empty. */
bool ptop_modules_from_loader(struct ptop_objects *objects, struct ptop_process_view process,
                              const struct ptop_loaded_files *files, struct ptop_modules **out,
                              struct ptop_error *err);
/* A copy of `before`, which may be NULL, with one more mapping. *replaces says whether that took
 * the place of other code. *out is NULL if the mapping changes nothing. */
bool ptop_modules_with_mapping(struct ptop_objects *objects, struct ptop_process_view process,
                               const struct ptop_modules *before,
                               const struct ptop_mapping *mapping, struct ptop_modules **out,
                               bool *replaces, struct ptop_error *err);
/* Reads /proc/PID/maps. `listed` is the loader's latest list for the image, or NULL. *out is
 * NULL if the process has ended, or has called exec. */
bool ptop_modules_from_process(struct ptop_objects *objects, struct ptop_process_view process,
                               const struct ptop_modules *listed, struct ptop_modules **out,
                               struct ptop_error *err);

/* The pid in /proc of the one process that has this pid in its own namespace, and has loaded these
 * files where the list says. 0 if there is none, or more than one. */
bool ptop_modules_find_process(int32_t inner_pid, const struct ptop_loaded_files *files,
                               int32_t *out, struct ptop_error *err);

/* These accept NULL. */
const struct ptop_module *ptop_modules_find(const struct ptop_modules *modules, uint64_t address);
struct ptop_modules *ptop_modules_share(struct ptop_modules *modules);
void ptop_modules_release(struct ptop_modules *modules);

#endif
