/* importers/unwind/unwinder.h: from sample records to the stacks of a profile.
 * The caller owns the unwinder, which borrows the profile. One thread at a time may call.
 * Records are untrusted: each must be a private copy, aligned to 8, of `record->size` readable
 * bytes. A malformed one is ignored, so that only lack of memory is a failure. */
#ifndef PTOP_IMPORTERS_UNWIND_UNWINDER_H
#define PTOP_IMPORTERS_UNWIND_UNWINDER_H

#include "core/model/profile.h"
#include "record/target/protocol.h"

#define PTOP_INCOMPLETE_STACK "[incomplete stack]"

/* Where a record came from. */
struct ptop_image {
    uint32_t number; /* a slot's `image` */
    int32_t pid;     /* 0 for a foreign one */
};

struct ptop_unwound {
    ptop_stack_id stack; /* the empty stack for a malformed record, and only then */
    bool is_complete;    /* if not, its root is PTOP_INCOMPLETE_STACK */
};

struct ptop_unwinder;

/* The directories, in which debug files are sought, must outlive it. On failure *out is NULL. */
bool ptop_unwinder_new(struct ptop_profile *profile, const char *const *symbol_directories,
                       size_t directory_count, struct ptop_unwinder **out, struct ptop_error *err);
void ptop_unwinder_free(struct ptop_unwinder *unwinder); /* accepts NULL */

/* Within an image these come in the order they were written, as far as that is known. A fork
 * record should follow its parent's list, and may follow its parent's end by a little. */
bool ptop_unwinder_add_modules(struct ptop_unwinder *unwinder, struct ptop_image image,
                               const struct ptop_record *record, struct ptop_error *err);
bool ptop_unwinder_add_fork(struct ptop_unwinder *unwinder, struct ptop_image image,
                            const struct ptop_record *record, struct ptop_error *err);
/* After the image's last sample. An image that is unknown, or has ended, is ignored. */
void ptop_unwinder_end_image(struct ptop_unwinder *unwinder, uint32_t number);

bool ptop_unwind_sample(struct ptop_unwinder *unwinder, struct ptop_image image,
                        const struct ptop_record *record, struct ptop_unwound *out,
                        struct ptop_error *err);

/* The same for a sample of a blocked thread, which has no registers but sp and pc. */
bool ptop_unwind_blocked(struct ptop_unwinder *unwinder, struct ptop_image image,
                         const struct ptop_record *record, struct ptop_unwound *out,
                         struct ptop_error *err);

/* Appends the name of the variable at an address of the process whose sample was unwound last, if
 * it has one. Call it straight after that. */
bool ptop_unwinder_name_variable(struct ptop_unwinder *unwinder, uint64_t address,
                                 struct ptop_buffer *out, struct ptop_error *err);

/* These give the stack of the program's call into an add-on, without the functions of ptop's own
 * libraries: from a sample, or from a walk that the add-on made up to the root. */
struct ptop_returns {
    const uint64_t *at; /* leaf first */
    size_t len;
    uint32_t epoch;
    int64_t time;
};
bool ptop_unwind_caller(struct ptop_unwinder *unwinder, struct ptop_image image,
                        const struct ptop_record *record, ptop_stack_id *out,
                        struct ptop_error *err);
bool ptop_unwind_returns(struct ptop_unwinder *unwinder, struct ptop_image image,
                         const struct ptop_returns *returns, ptop_stack_id *out,
                         struct ptop_error *err);

#endif
