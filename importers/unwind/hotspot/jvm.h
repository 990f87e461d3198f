/* importers/unwind/hotspot/jvm.h: unwinds and names the code that a running HotSpot JVM generates,
 * by reading its memory. The JVM needs no flags, is not stopped, and does nothing for this.
 * Only lack of memory is a failure. `time` is that of the sample. */
#ifndef PTOP_IMPORTERS_UNWIND_HOTSPOT_JVM_H
#define PTOP_IMPORTERS_UNWIND_HOTSPOT_JVM_H

#include "core/model/profile.h"
#include "importers/unwind/modules.h"
#include "importers/unwind/registers.h"

struct ptop_jvm;

/* Borrows `memory`, a descriptor of /proc/PID/mem. `library` is libjvm.so, for x86-64. *out is NULL
 * if the JVM cannot be read, or is of an unknown kind. */
bool ptop_jvm_open(int memory, const struct ptop_module *library, struct ptop_jvm **out,
                   struct ptop_error *err);
void ptop_jvm_free(struct ptop_jvm *jvm); /* accepts NULL */

/* What a call's frame adds to its address. */
struct ptop_jvm_frame {
    bool is_known; /* it runs code that the JVM generated */
    bool is_caller;
    uint64_t method, bytecode; /* addresses; only the interpreter's frames have them */
};

/* One call of a sample. */
struct ptop_jvm_call {
    const struct ptop_stack_copy *stack;
    struct ptop_registers *registers;
    bool is_caller; /* its pc is a return address */
    int64_t time;
};

bool ptop_jvm_describe(struct ptop_jvm *jvm, struct ptop_jvm_call call, struct ptop_jvm_frame *out,
                       struct ptop_error *err);
/* Turns the registers of a known frame into its caller's, or else leaves them as they were. */
bool ptop_jvm_step(struct ptop_jvm *jvm, struct ptop_jvm_call call, bool *has_moved,
                   struct ptop_error *err);
/* Extends *stack by the methods of a known frame, or by the name of its stub. For a caller,
 * `address` is the last byte of its call. */
bool ptop_jvm_push(struct ptop_jvm *jvm, struct ptop_profile *profile, uint64_t address,
                   struct ptop_jvm_frame frame, int64_t time, ptop_stack_id *stack,
                   struct ptop_error *err);

#endif
