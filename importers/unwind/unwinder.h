/* importers/unwind/unwinder.h: from the events of a sampler to the stacks of a profile.
 * The caller owns the unwinder, which borrows the profile. One thread at a time may call.
 * The contents of events are untrusted, but only lack of memory is a failure. */
#ifndef PTOP_IMPORTERS_UNWIND_UNWINDER_H
#define PTOP_IMPORTERS_UNWIND_UNWINDER_H

#include "core/model/profile.h"
#include "importers/unwind/events.h"

#define PTOP_INCOMPLETE_STACK "[incomplete stack]"

struct ptop_unwound {
    ptop_stack_id stack;
    bool is_complete; /* if not, its root is PTOP_INCOMPLETE_STACK */
    bool is_joined;   /* some of its callers come from the bytes that were read late */
    uint64_t root;    /* the stack pointer of the outermost call, if it is complete */
};

struct ptop_unwinder;
struct ptop_code_keeper;

/* The directories, in which debug files are sought, must outlive it. On failure *out is NULL. */
bool ptop_unwinder_new(struct ptop_profile *profile, const struct ptop_machine *machine,
                       const char *const *symbol_directories, size_t directory_count,
                       struct ptop_unwinder **out, struct ptop_error *err);
void ptop_unwinder_free(struct ptop_unwinder *unwinder); /* accepts NULL */

/* Call first if another profiler recorded the events. Their tasks must be foreign. */
void ptop_unwinder_replay(struct ptop_unwinder *unwinder);

/* From now on, gives the keeper each function that is on a stack. The keeper is borrowed. */
void ptop_unwinder_keep_code(struct ptop_unwinder *unwinder, struct ptop_code_keeper *keeper);

/* Learns where code is mapped from the events that tell it, and ignores the others. The loader's
 * list may be sent after a sample that needs it, so give these as early as possible. A fork should
 * follow its parent's list, and may follow its parent's end by a little. */
bool ptop_unwinder_track(struct ptop_unwinder *unwinder, const struct ptop_task_event *event,
                         struct ptop_error *err);
/* After the image's last sample. An image that is unknown, or has ended, is ignored. */
bool ptop_unwinder_end_image(struct ptop_unwinder *unwinder, uint32_t number,
                             struct ptop_error *err);
/* Names the generated code that JIT maps have described since it was sampled, by renaming its
 * locations. Call it now and then, and at the end. */
bool ptop_unwinder_name_late(struct ptop_unwinder *unwinder, struct ptop_error *err);
/* The pid of the next JVM, from *row on, whose memory cannot be read; 0 after the last. */
int32_t ptop_unwinder_next_unread_jvm(const struct ptop_unwinder *unwinder, uint32_t *row);

bool ptop_unwind_sample(struct ptop_unwinder *unwinder, struct ptop_image image, int64_t time,
                        const struct ptop_stack_sample *sample, struct ptop_unwound *out,
                        struct ptop_error *err);

/* Appends the name of the variable at an address of the process whose sample was unwound last, if
 * it has one. Call it straight after that. */
bool ptop_unwinder_name_variable(struct ptop_unwinder *unwinder, uint64_t address,
                                 struct ptop_buffer *out, struct ptop_error *err);

/* Of the sample that was unwound last: the sp of the call that far from the leaf, which may be one
 * past the last that was found. 0 beyond that. */
uint64_t ptop_unwinder_sp_at(const struct ptop_unwinder *unwinder, uint32_t depth);

/* These two leave out the functions of ptop's own libraries, and so give the program's call into
 * one: from a sample, or from return addresses that reach the root. */
struct ptop_returns {
    const uint64_t *at; /* leaf first */
    size_t len;
};
bool ptop_unwind_caller(struct ptop_unwinder *unwinder, struct ptop_image image, int64_t time,
                        const struct ptop_stack_sample *sample, ptop_stack_id *out,
                        struct ptop_error *err);
bool ptop_unwind_returns(struct ptop_unwinder *unwinder, struct ptop_image image, int64_t time,
                         struct ptop_returns returns, ptop_stack_id *out, struct ptop_error *err);

/* Names a chain that the kernel has walked. Its first address is the instruction that was
 * interrupted, and the others are return addresses. `link` is the link register, or 0. */
bool ptop_unwind_chain(struct ptop_unwinder *unwinder, struct ptop_image image, int64_t time,
                       struct ptop_returns chain, uint64_t link, ptop_stack_id *out,
                       struct ptop_error *err);

#endif
