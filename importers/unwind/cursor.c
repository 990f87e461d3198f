#include "importers/unwind/cursor.h"

#include "importers/unwind/jit/jit_code.h"

enum {
    LOWEST_CODE = 4096,
    ENTRY_CODE_BYTES = 128, /* the loader's start-up code is shorter */
    TRAMPOLINE_WORDS = 2,   /* the same for a caller, which at least aligns the stack */
};

static bool rule_at(struct ptop_object *object, uint64_t address, struct ptop_rule *out,
                    struct ptop_error *err) {
    *out = (struct ptop_rule){.kind = PTOP_RULE_NONE};
    return !object || !object->binary ||
           ptop_rules_find(&object->rules, object->binary, address, out, err);
}

static struct ptop_jvm_call jvm_call(const struct ptop_walk *walk, struct ptop_cursor *cursor) {
    return (struct ptop_jvm_call){&walk->stack, &cursor->registers, !cursor->is_interrupted,
                                  walk->moment.time};
}

static bool find_site(struct ptop_walk *walk, struct ptop_cursor *cursor, struct ptop_error *err) {
    struct ptop_site *site = &cursor->site;
    site->address = ptop_pc(&cursor->registers) - !cursor->is_interrupted;
    site->sp = ptop_sp(&cursor->registers);
    site->java = (struct ptop_jvm_frame){0};
    TRY((site->address >= site->module.start && site->address < site->module.end) ||
        ptop_spaces_find(walk->spaces, walk->moment, site->address, &site->module, err));
    struct ptop_jvm *jvm = NULL;
    return (site->module.object || ptop_jit_code_jvm(walk, &jvm, err)) &&
           (!jvm || ptop_jvm_describe(jvm, jvm_call(walk, cursor), &site->java, err));
}

/* Fills in the rest of a cursor after its registers have changed. Fails if its pc is clearly not
 * code. */
static bool arrive(struct ptop_walk *walk, struct ptop_cursor *cursor, enum ptop_move *out,
                   struct ptop_error *err) {
    const uint64_t pc = cursor->registers.value[walk->machine->pc] &= ~walk->signature_bits;
    *out = PTOP_LOST;
    if (pc < LOWEST_CODE || pc - walk->stack.address < walk->stack.size)
        return true;
    TRY(find_site(walk, cursor, err));
    struct ptop_object *object = cursor->site.module.object;
    if (object ? !ptop_object_may_be_code(object, ptop_site_file_address(&cursor->site))
               : !cursor->site.java.is_known && !ptop_space_may_make_code(walk->moment.space))
        return true;
    *out = PTOP_MOVED;
    TRY(rule_at(object, ptop_site_file_address(&cursor->site), &cursor->rule, err));
    /* A signal handler returns to the first byte of a function that never called it. */
    if (cursor->rule.kind == PTOP_RULE_SIGNAL)
        cursor->site.address = pc;
    return true;
}

struct ptop_call ptop_site_call(const struct ptop_site *site) {
    return site->module.object
               ? ptop_object_call_before(site->module.object, ptop_site_file_address(site) + 1)
               : (struct ptop_call){.kind = PTOP_CALL_NONE};
}

bool ptop_step_by_rule(struct ptop_walk *walk, struct ptop_cursor *cursor, enum ptop_move *out,
                       struct ptop_error *err) {
    const struct ptop_module *module = &cursor->site.module;
    const struct ptop_registers *registers = &cursor->registers;
    const uint64_t sp = ptop_sp(registers);
    bool was_interrupted = cursor->is_interrupted;
    *out = PTOP_LOST;
    if (!ptop_rule_apply(&module->object->rules, cursor->rule, module->bias, &walk->stack,
                         &cursor->registers))
        return true;
    cursor->is_interrupted = cursor->rule.kind == PTOP_RULE_SIGNAL;
    cursor->is_in_chain = false;
    /* Only a signal changes stacks, and only a leaf can hold its return address in a register. */
    if (!cursor->is_interrupted && !was_interrupted && ptop_sp(registers) <= sp)
        return true;
    /* Go starts a stack with a return into a function that has no frame, and a zero above that. */
    if (ptop_pc(registers) == 0 && !was_interrupted && ptop_sp(registers) - sp == sizeof sp &&
        ptop_site_call(&cursor->site).kind == PTOP_CALL_NONE) {
        *out = PTOP_AT_ROOT;
        return true;
    }
    /* A throw ends by returning to the first instruction of a handler. */
    if (cursor->rule.throws) {
        TRY(find_site(walk, cursor, err));
        cursor->is_interrupted = ptop_site_call(&cursor->site).kind == PTOP_CALL_NONE;
    }
    return arrive(walk, cursor, out, err);
}

/* With a link register, a frame record does not show where its frame ends. But if the caller has a
 * record too, its rule tells how far below that its sp is. */
static void settle_sp(const struct ptop_walk *walk, struct ptop_cursor *caller) {
    const struct ptop_machine *machine = walk->machine;
    const struct ptop_object *object = caller->site.module.object;
    uint64_t frame;
    int64_t offset;
    if (!machine->link || !object || !ptop_register_get(&caller->registers, machine->fp, &frame) ||
        !ptop_rule_frame_offset(&object->rules, caller->rule, &offset))
        return;
    const uint64_t sp = frame - (uint64_t)offset;
    if (sp >= caller->site.sp && sp - walk->stack.address < walk->stack.size)
        caller->registers.value[machine->sp] = caller->site.sp = sp;
}

bool ptop_step_by_frame_pointer(struct ptop_walk *walk, struct ptop_cursor *cursor,
                                enum ptop_move *out, struct ptop_error *err) {
    struct ptop_cursor caller = *cursor;
    caller.is_interrupted = false;
    caller.is_in_chain = true;
    *out = PTOP_LOST;
    TRY(!walk->machine->step_by_frame_pointer(&walk->stack, &caller.registers) ||
        arrive(walk, &caller, out, err));
    if (*out == PTOP_MOVED) {
        settle_sp(walk, &caller);
        *cursor = caller;
    }
    return true;
}

bool ptop_step_over_words(struct ptop_walk *walk, struct ptop_cursor *cursor, unsigned words,
                          enum ptop_move *out, struct ptop_error *err) {
    struct ptop_cursor caller = *cursor;
    caller.is_interrupted = caller.is_in_chain = false;
    *out = PTOP_LOST;
    TRY(!walk->machine->step_over_words(&walk->stack, words, &caller.registers) ||
        arrive(walk, &caller, out, err));
    if (*out == PTOP_MOVED && ptop_site_call(&caller.site).kind == PTOP_CALL_NONE)
        *out = PTOP_LOST;
    if (*out == PTOP_MOVED) {
        settle_sp(walk, &caller);
        *cursor = caller;
    }
    return true;
}

/* For a caller without CFI: whether it is the entry point of a process or a coroutine. */
static bool is_entry(struct ptop_cursor *cursor, bool *out, struct ptop_error *err) {
    struct ptop_object *object = cursor->site.module.object;
    uint64_t address = ptop_site_file_address(&cursor->site), frame;
    struct ptop_rule rule;
    *out = cursor->is_in_chain &&
           ptop_register_get(&cursor->registers, cursor->registers.machine->fp, &frame) &&
           frame == 0;
    if (*out || !object || !object->binary)
        return true;
    uint64_t entry = ptop_object_entry(object);
    if (entry && address - entry < ENTRY_CODE_BYTES) {
        TRY(rule_at(object, entry, &rule, err));
        *out = rule.kind == PTOP_RULE_NONE;
        return true;
    }
    /* makecontext plants the first byte of a function as a return address. */
    TRY(rule_at(object, address + 1, &rule, err));
    *out = rule.kind != PTOP_RULE_NONE && ptop_site_call(&cursor->site).kind == PTOP_CALL_NONE;
    cursor->site.address += *out;
    return true;
}

static bool is_direct_caller(const struct ptop_cursor *caller, const struct ptop_cursor *callee) {
    struct ptop_object *object = callee->site.module.object;
    const struct ptop_call call = ptop_site_call(&caller->site);
    struct ptop_go_frame frame;
    return caller->site.module.object == object && call.kind == PTOP_CALL_DIRECT &&
           ptop_go_table_frame(ptop_binary_go_table(object->binary),
                               ptop_site_file_address(&callee->site), &frame) &&
           ptop_site_file_address(&caller->site) + 1 + (uint64_t)call.distance ==
               frame.function_start;
}

/* Go moves to the thread's own stack to schedule, to collect garbage and to call C. The goroutine's
 * stack is then seldom in the copy, and what lies above the function is not its caller. So the
 * function is the root, unless a return address shows a call of this very function. */
static bool step_out_of_switch(struct ptop_walk *walk, struct ptop_cursor *cursor,
                               enum ptop_move *out, struct ptop_error *err) {
    struct ptop_cursor caller = *cursor;
    TRY(ptop_step_by_rule(walk, &caller, out, err));
    if (*out != PTOP_MOVED || !is_direct_caller(&caller, cursor)) {
        caller = *cursor;
        TRY(ptop_step_by_frame_pointer(walk, &caller, out, err));
    }
    if (*out == PTOP_MOVED && is_direct_caller(&caller, cursor))
        *cursor = caller;
    else
        *out = PTOP_AT_ROOT;
    return true;
}

bool ptop_cursor_return(struct ptop_walk *walk, struct ptop_cursor *cursor, enum ptop_move *out,
                        struct ptop_error *err) {
    cursor->is_interrupted = cursor->is_in_chain = false;
    return arrive(walk, cursor, out, err);
}

static bool step_in_jvm(struct ptop_walk *walk, struct ptop_cursor *cursor, enum ptop_move *out,
                        struct ptop_error *err) {
    struct ptop_jvm *jvm;
    bool has_moved;
    *out = PTOP_LOST;
    TRY(ptop_jit_code_jvm(walk, &jvm, err) &&
        ptop_jvm_step(jvm, jvm_call(walk, cursor), &has_moved, err));
    return !has_moved || ptop_cursor_return(walk, cursor, out, err);
}

bool ptop_step(struct ptop_walk *walk, struct ptop_cursor *cursor, enum ptop_move *out,
               struct ptop_error *err) {
    if (cursor->rule.may_switch_stacks)
        return step_out_of_switch(walk, cursor, out, err);
    if (cursor->site.java.is_known)
        return step_in_jvm(walk, cursor, out, err);
    bool is_root = cursor->rule.kind == PTOP_RULE_ROOT;
    if (!is_root && cursor->rule.kind != PTOP_RULE_NONE)
        return ptop_step_by_rule(walk, cursor, out, err);
    TRY(is_root || cursor->is_interrupted || is_entry(cursor, &is_root, err));
    if (is_root) {
        walk->sites.at[walk->sites.len - 1] = cursor->site;
        *out = PTOP_AT_ROOT;
        return true;
    }
    TRY(ptop_step_by_frame_pointer(walk, cursor, out, err));
    for (unsigned words = 0; *out == PTOP_LOST && words < TRAMPOLINE_WORDS; words++)
        TRY(ptop_step_over_words(walk, cursor, words, out, err));
    return true;
}

bool ptop_cursor_start(struct ptop_walk *walk, const struct ptop_registers *registers,
                       struct ptop_cursor *out, struct ptop_error *err) {
    *out = (struct ptop_cursor){.registers = *registers, .is_interrupted = true};
    TRY(find_site(walk, out, err));
    struct ptop_object *object = out->site.module.object;
    const uint64_t address = ptop_site_file_address(&out->site), step = walk->machine->call_bytes;
    struct ptop_rule before;
    TRY(rule_at(object, address, &out->rule, err));
    if (out->rule.kind != PTOP_RULE_NONE || !walk->machine->signal_return)
        return true;
    /* While the kernel returns from a signal, pc is just past the code that asked for that. */
    TRY(rule_at(object, address - step, &before, err));
    if (before.kind == PTOP_RULE_SIGNAL) {
        out->rule = before;
        out->site.address -= step;
    }
    return true;
}

bool ptop_cursor_lacks_link(const struct ptop_cursor *cursor) {
    const struct ptop_object *object = cursor->site.module.object;
    const uint8_t link = cursor->registers.machine->link;
    return link && object && !ptop_register_get(&cursor->registers, link, &(uint64_t){0}) &&
           ptop_rule_needs_link(&object->rules, cursor->rule);
}
