/* The stack frames of HotSpot on x86-64. Compiled code has frames of a fixed size, and uses rbp for
 * anything. The interpreter and most stubs keep a frame pointer. */
#include "importers/unwind/hotspot/state.h"

enum { WORD = sizeof(uint64_t), R13 = 13 };

/* Words below the interpreter's frame pointer. Java 8 has one less before the bytecode's. */
enum { CALLER_SP_SLOT = 1, METHOD_SLOT = 3, BYTECODE_SLOT = 8 };

static bool find_blob(struct ptop_jvm *jvm, struct ptop_jvm_call call,
                      const struct hotspot_blob **out, struct ptop_error *err) {
    return hotspot_code_cache_find(&jvm->code, &jvm->layout,
                                   ptop_pc(call.registers) - call.is_caller, call.time, out, err);
}

/* Not while the interpreter is still building the frame, when the slot holds something old. */
static bool read_slot(struct ptop_jvm_call call, uint64_t slot, uint64_t *out) {
    uint64_t fp;
    return ptop_register_get(call.registers, call.registers->machine->fp, &fp) &&
           fp - slot * WORD >= ptop_sp(call.registers) &&
           ptop_stack_copy_read(call.stack, fp - slot * WORD, WORD, out);
}

bool ptop_jvm_describe(struct ptop_jvm *jvm, struct ptop_jvm_call call, struct ptop_jvm_frame *out,
                       struct ptop_error *err) {
    const struct hotspot_blob *blob;
    TRY(find_blob(jvm, call, &blob, err));
    *out = (struct ptop_jvm_frame){.is_known = blob != NULL, .is_caller = call.is_caller};
    if (!blob || blob->kind != HOTSPOT_INTERPRETER || !read_slot(call, METHOD_SLOT, &out->method))
        return true;
    /* The interpreter saves this register only when it makes a call. */
    if (call.is_caller || !ptop_register_get(call.registers, R13, &out->bytecode))
        read_slot(call, BYTECODE_SLOT - (jvm->layout.release == 8), &out->bytecode);
    return true;
}

struct way_out {
    uint64_t return_slot, sp;
    bool has_saved_fp; /* just below the return address */
};

static struct way_out over_bytes(struct ptop_jvm_call call, uint64_t bytes, bool has_saved_fp) {
    const uint64_t slot = ptop_sp(call.registers) + bytes;
    return (struct way_out){slot, slot + WORD, has_saved_fp};
}

static struct way_out by_frame_pointer(struct ptop_jvm_call call) {
    uint64_t fp = 0;
    ptop_register_get(call.registers, call.registers->machine->fp, &fp);
    return (struct way_out){fp + WORD, fp + WORD + WORD, true};
}

/* Only a stub can have been called by code other than the JVM's own. */
static bool leave(struct ptop_jvm *jvm, struct ptop_jvm_call call, struct way_out way,
                  bool may_be_native) {
    struct ptop_registers *registers = call.registers;
    const struct ptop_machine *machine = registers->machine;
    uint64_t pc, fp = 0;
    TRY(way.return_slot >= ptop_sp(registers) && way.sp > way.return_slot &&
        ptop_stack_copy_read(call.stack, way.return_slot, WORD, &pc) &&
        (may_be_native || hotspot_code_cache_holds(&jvm->code, &jvm->layout, pc)) &&
        (!way.has_saved_fp || ptop_stack_copy_read(call.stack, way.return_slot - WORD, WORD, &fp)));
    const bool has_fp = way.has_saved_fp || ptop_register_get(registers, machine->fp, &fp);
    registers->lost = ~UINT64_C(0);
    ptop_register_set(registers, machine->pc, pc);
    ptop_register_set(registers, machine->sp, way.sp);
    if (has_fp)
        ptop_register_set(registers, machine->fp, fp);
    return true;
}

enum { PUSH_RBP = 0x55, POP_RBP = 0x5d, RETURN = 0xc3, CODE_BEFORE = 48 };

/* "add $N, %rsp" or "sub $N, %rsp" with N in a byte or in four. */
static bool moves_sp(const uint8_t *code, bool is_addition, bool is_long) {
    return code[0] == 0x48 && code[1] == (is_long ? 0x81 : 0x83) &&
           code[2] == (is_addition ? 0xc4 : 0xec);
}

/* A method makes its frame with "push %rbp; sub", or with one "sub". */
static struct way_out from_prologue(const struct hotspot_blob *blob, struct ptop_jvm_call call,
                                    const uint8_t *pc) {
    const ptrdiff_t before = (ptrdiff_t)PTOP_MIN(ptop_pc(call.registers) - blob->code, CODE_BEFORE);
    for (ptrdiff_t back = 4; back <= before; back++)
        if (moves_sp(pc - back, false, false) || moves_sp(pc - back, false, true))
            return over_bytes(call, blob->frame_bytes - WORD, false);
    return over_bytes(call, before && pc[-1] == PUSH_RBP ? WORD : 0, false);
}

/* It ends with "add; pop %rbp", a test for a pending stop, and "ret". The test's length depends on
 * the version. */
static struct way_out from_body(const struct hotspot_blob *blob, struct ptop_jvm_call call,
                                const uint8_t *pc) {
    static const ptrdiff_t returns_after[] = {1, 7, 11, 14};
    ptrdiff_t back = 0;
    while (back <= returns_after[PTOP_COUNT(returns_after) - 1] &&
           !(pc[-back] == POP_RBP &&
             (moves_sp(pc - back - 4, true, false) || moves_sp(pc - back - 7, true, true))))
        back++;
    for (size_t i = 0; i < PTOP_COUNT(returns_after); i++) {
        if (back <= returns_after[i])
            return over_bytes(call, back ? 0 : WORD, back == 0);
        if (pc[returns_after[i] - back] == RETURN)
            break;
    }
    return over_bytes(call, blob->frame_bytes - WORD, true);
}

static bool leave_compiled(struct ptop_jvm *jvm, const struct hotspot_blob *blob,
                           struct ptop_jvm_call call) {
    const uint64_t pc = ptop_pc(call.registers);
    uint8_t code[CODE_BEFORE + 1] = {0};
    if (call.is_caller)
        return leave(jvm, call, over_bytes(call, blob->frame_bytes - WORD, true), false);
    hotspot_read(&jvm->layout, pc - CODE_BEFORE, code, sizeof code);
    return leave(jvm, call,
                 (pc < blob->body ? from_prologue : from_body)(blob, call, code + CODE_BEFORE),
                 false) ||
           leave(jvm, call, over_bytes(call, 0, false), false);
}

/* The interpreter moves the stack pointer for its locals, and remembers its caller's. */
static bool leave_interpreter(struct ptop_jvm *jvm, struct ptop_jvm_call call) {
    struct way_out way = by_frame_pointer(call);
    if (!read_slot(call, CALLER_SP_SLOT, &way.sp))
        ptop_register_get(call.registers, R13, &way.sp);
    return leave(jvm, call, way, false) ||
           (!call.is_caller && leave(jvm, call, over_bytes(call, 0, false), false));
}

/* The stub that checks a method on entry pushes a word of ones before it makes its frame. */
static bool leave_entry_barrier(struct ptop_jvm *jvm, struct ptop_jvm_call call) {
    const struct way_out way = by_frame_pointer(call);
    uint64_t word, fp;
    TRY(ptop_stack_copy_read(call.stack, way.return_slot, WORD, &word) && word == UINT64_MAX &&
        ptop_stack_copy_read(call.stack, way.return_slot - WORD, WORD, &fp) &&
        leave(jvm, call, (struct way_out){way.return_slot + WORD, way.sp + WORD, false}, false));
    ptop_register_set(call.registers, call.registers->machine->fp, fp);
    return true;
}

static bool leave_stub(struct ptop_jvm *jvm, const struct hotspot_blob *blob,
                       struct ptop_jvm_call call) {
    const bool may_lack_frame =
        !call.is_caller && (!blob->frame_bytes || ptop_pc(call.registers) < blob->body);
    return (may_lack_frame && (leave(jvm, call, over_bytes(call, 0, false), false) ||
                               leave(jvm, call, over_bytes(call, WORD, false), false))) ||
           (blob->frame_bytes &&
            leave(jvm, call, over_bytes(call, blob->frame_bytes - WORD, true), false)) ||
           leave_entry_barrier(jvm, call) || leave(jvm, call, by_frame_pointer(call), true);
}

bool ptop_jvm_step(struct ptop_jvm *jvm, struct ptop_jvm_call call, bool *has_moved,
                   struct ptop_error *err) {
    const struct hotspot_blob *blob;
    TRY(find_blob(jvm, call, &blob, err));
    *has_moved = blob && (blob->kind == HOTSPOT_INTERPRETER ? leave_interpreter(jvm, call)
                          : blob->kind == HOTSPOT_COMPILED && blob->frame_bytes
                              ? leave_compiled(jvm, blob, call)
                              : leave_stub(jvm, blob, call));
    return true;
}
