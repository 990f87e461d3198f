#include "record/collector/stacks/walk.h"

enum {
    LOWEST_CODE = 4096,
    ENTRY_CODE_BYTES = 128,     /* the loader's start-up code is shorter */
    SMALL_FUNCTION_BYTES = 512, /* a leaf so near to where a call went is taken for its callee */
    LEAF_WORDS = 8,             /* how far up a leaf's return address is sought */
    TRAMPOLINE_WORDS = 2,       /* the same for a caller, which at least aligns the stack */
    THROW_CALLS = 4,            /* the function that throws is within so many of the leaf */
    SAVED_WORDS = 6,            /* the registers that a function may push below its frame */
    FRAME_GUESSES = 64,
    SURVEYED_BYTES = 4096,
};

/* One call on the way to the root. */
struct cursor {
    struct ptop_registers registers;
    struct ptop_site site;
    struct ptop_rule rule;
    bool is_interrupted; /* its pc is not a return address */
    bool is_in_chain;    /* it was reached through a frame pointer */
};

enum outcome { MOVED, AT_ROOT, LOST };

static uint64_t file_address(const struct ptop_site *site) {
    return site->address - site->module.bias;
}

static bool rule_at(struct ptop_object *object, uint64_t address, struct ptop_rule *out,
                    struct ptop_error *err) {
    *out = (struct ptop_rule){.kind = PTOP_RULE_NONE};
    return !object || !object->binary ||
           ptop_rules_find(&object->rules, object->binary, address, out, err);
}

static bool find_site(struct ptop_walk *walk, struct cursor *cursor, struct ptop_error *err) {
    struct ptop_site *site = &cursor->site;
    site->address = cursor->registers.value[PTOP_REGISTER_PC] - !cursor->is_interrupted;
    return (site->address >= site->module.start && site->address < site->module.end) ||
           ptop_spaces_find(walk->spaces, walk->moment, site->address, &site->module, err);
}

/* Completes a cursor whose registers have changed, unless its pc is plainly not code. */
static bool arrive(struct ptop_walk *walk, struct cursor *cursor, enum outcome *out,
                   struct ptop_error *err) {
    uint64_t pc = cursor->registers.value[PTOP_REGISTER_PC];
    *out = LOST;
    if (pc < LOWEST_CODE || pc - walk->stack.address < walk->stack.size)
        return true;
    TRY(find_site(walk, cursor, err));
    struct ptop_object *object = cursor->site.module.object;
    if (object ? !ptop_object_may_be_code(object, file_address(&cursor->site))
               : !ptop_space_may_make_code(walk->moment.space))
        return true;
    *out = MOVED;
    TRY(rule_at(object, file_address(&cursor->site), &cursor->rule, err));
    /* A signal handler returns to the first byte of a function that never called it. */
    if (cursor->rule.kind == PTOP_RULE_SIGNAL)
        cursor->site.address = pc;
    return true;
}

static struct ptop_call call_at(const struct ptop_site *site) {
    return site->module.object
               ? ptop_object_call_before(site->module.object, file_address(site) + 1)
               : (struct ptop_call){.kind = PTOP_CALL_NONE};
}

static bool step_by_rule(struct ptop_walk *walk, struct cursor *cursor, enum outcome *out,
                         struct ptop_error *err) {
    const struct ptop_module *module = &cursor->site.module;
    const uint64_t *value = cursor->registers.value, sp = value[PTOP_REGISTER_SP];
    bool was_interrupted = cursor->is_interrupted;
    *out = LOST;
    if (!ptop_rule_apply(&module->object->rules, cursor->rule, module->bias, &walk->stack,
                         &cursor->registers))
        return true;
    cursor->is_interrupted = cursor->rule.kind == PTOP_RULE_SIGNAL;
    cursor->is_in_chain = false;
    /* Only a signal changes stacks, and only a leaf can hold its return address in a register. */
    if (!cursor->is_interrupted && !was_interrupted && value[PTOP_REGISTER_SP] <= sp)
        return true;
    /* Go starts a stack with a return into a function that has no frame, and a zero above that. */
    if (value[PTOP_REGISTER_PC] == 0 && !was_interrupted &&
        value[PTOP_REGISTER_SP] - sp == sizeof sp &&
        call_at(&cursor->site).kind == PTOP_CALL_NONE) {
        *out = AT_ROOT;
        return true;
    }
    /* A throw ends by returning to the first instruction of a handler. */
    if (cursor->rule.throws) {
        TRY(find_site(walk, cursor, err));
        cursor->is_interrupted = call_at(&cursor->site).kind == PTOP_CALL_NONE;
    }
    return arrive(walk, cursor, out, err);
}

/* This and the next leave the cursor as it was unless it moves. */
static bool step_by_frame_pointer(struct ptop_walk *walk, struct cursor *cursor, enum outcome *out,
                                  struct ptop_error *err) {
    struct cursor caller = *cursor;
    caller.is_interrupted = false;
    caller.is_in_chain = true;
    *out = LOST;
    TRY(!ptop_machine_step_by_frame_pointer(&walk->stack, &caller.registers) ||
        arrive(walk, &caller, out, err));
    if (*out == MOVED)
        *cursor = caller;
    return true;
}

/* Only to an address that follows a call. */
static bool step_over_words(struct ptop_walk *walk, struct cursor *cursor, unsigned words,
                            enum outcome *out, struct ptop_error *err) {
    struct cursor caller = *cursor;
    caller.is_interrupted = caller.is_in_chain = false;
    *out = LOST;
    TRY(!ptop_machine_step_over_words(&walk->stack, words, &caller.registers) ||
        arrive(walk, &caller, out, err));
    if (*out == MOVED && call_at(&caller.site).kind == PTOP_CALL_NONE)
        *out = LOST;
    if (*out == MOVED)
        *cursor = caller;
    return true;
}

/* For a caller without a rule: whether it is where a process, or a coroutine, began. */
static bool is_entry(struct cursor *cursor, bool *out, struct ptop_error *err) {
    struct ptop_object *object = cursor->site.module.object;
    uint64_t address = file_address(&cursor->site), frame;
    struct ptop_rule rule;
    *out = cursor->is_in_chain && ptop_register_get(&cursor->registers, PTOP_REGISTER_FP, &frame) &&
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
    *out = rule.kind != PTOP_RULE_NONE && call_at(&cursor->site).kind == PTOP_CALL_NONE;
    cursor->site.address += *out;
    return true;
}

static bool step(struct ptop_walk *walk, struct cursor *cursor, enum outcome *out,
                 struct ptop_error *err) {
    bool is_root = cursor->rule.kind == PTOP_RULE_ROOT;
    if (!is_root && cursor->rule.kind != PTOP_RULE_NONE)
        return step_by_rule(walk, cursor, out, err);
    TRY(is_root || cursor->is_interrupted || is_entry(cursor, &is_root, err));
    if (is_root) {
        walk->sites.at[walk->sites.len - 1] = cursor->site;
        *out = AT_ROOT;
        return true;
    }
    TRY(step_by_frame_pointer(walk, cursor, out, err));
    for (unsigned words = 0; *out == LOST && words < TRAMPOLINE_WORDS; words++)
        TRY(step_over_words(walk, cursor, words, out, err));
    return true;
}

static bool lacks_frame_pointer(const struct cursor *cursor) {
    const struct ptop_object *object = cursor->site.module.object;
    return !ptop_register_get(&cursor->registers, PTOP_REGISTER_FP, &(uint64_t){0}) &&
           (!object || ptop_rule_needs_frame_pointer(&object->rules, cursor->rule));
}

/* Adds the cursor's site and those of its callers, until one needs a frame pointer that is lost.
 * The cursor is then left there, and the outcome is MOVED. */
static bool ascend(struct ptop_walk *walk, struct cursor *cursor, enum outcome *out,
                   struct ptop_error *err) {
    /* Each call takes a word of the stack, so a longer walk is going in circles. */
    uint64_t most_sites = walk->stack.size / sizeof(uint64_t) + 2;
    for (*out = MOVED; *out == MOVED;) {
        TRY(PTOP_PUSH(&walk->sites, err, cursor->site));
        if (lacks_frame_pointer(cursor))
            break;
        TRY(step(walk, cursor, out, err));
        if (*out == MOVED && walk->sites.len >= most_sites)
            *out = LOST;
    }
    walk->is_complete = *out == AT_ROOT;
    return true;
}

/* Where the cursor's function starts in its file, or 0; and what its code says of its frame. */
static bool survey(const struct cursor *cursor, uint64_t *start, struct ptop_frame_shape *shape,
                   struct ptop_error *err) {
    const struct ptop_object *object = cursor->site.module.object;
    const uint64_t address = file_address(&cursor->site);
    *start = 0;
    TRY(!object || !object->binary ||
        ptop_binary_function_start(object->binary, address, start, err));
    const size_t bytes = PTOP_MIN(address + 1 - *start, SURVEYED_BYTES);
    const uint8_t *code = *start ? ptop_object_code_before(object, *start + bytes, bytes) : NULL;
    *shape = code ? ptop_machine_frame_shape(code, bytes) : (struct ptop_frame_shape){0, true};
    return true;
}

/* How far a return address shows that its call led into a function. */
enum evidence { NO_CALL, CALL_ELSEWHERE, CALL_TO_UNKNOWN, CALL_HERE };

static enum evidence weigh_call(const struct cursor *caller, const struct cursor *callee,
                                uint64_t start) {
    const struct ptop_call call = call_at(&caller->site);
    if (!caller->site.module.object || caller->rule.kind == PTOP_RULE_SIGNAL)
        return CALL_TO_UNKNOWN;
    if (call.kind == PTOP_CALL_NONE)
        return NO_CALL;
    if (call.kind == PTOP_CALL_INDIRECT || !start ||
        caller->site.module.object != callee->site.module.object)
        return CALL_TO_UNKNOWN;
    return file_address(&caller->site) + 1 + (uint64_t)call.distance == start ? CALL_HERE
                                                                              : CALL_ELSEWHERE;
}

struct frame_search {
    uint64_t function_start, lowest, words;
    enum evidence least;
};

/* A guess stands only if it leads to the root. */
static bool try_frames(struct ptop_walk *walk, const struct cursor *stuck,
                       struct frame_search search, struct ptop_error *err) {
    const uint32_t depth = walk->sites.len;
    unsigned guesses = 0;
    for (uint64_t word = 0; !walk->is_complete && word < search.words && guesses < FRAME_GUESSES;
         word++) {
        struct cursor caller = *stuck;
        enum outcome outcome;
        ptop_register_set(&caller.registers, PTOP_REGISTER_FP, search.lowest + word * sizeof word);
        TRY(caller.rule.kind == PTOP_RULE_NONE ? step_by_frame_pointer(walk, &caller, &outcome, err)
                                               : step_by_rule(walk, &caller, &outcome, err));
        if (outcome != MOVED || weigh_call(&caller, stuck, search.function_start) < search.least)
            continue;
        guesses++;
        TRY(ascend(walk, &caller, &outcome, err));
        if (!walk->is_complete)
            walk->sites.len = depth;
    }
    return true;
}

/* The kernel shows no frame pointer of a blocked thread, and its callees need not have saved it.
 * The frame lies just above the function's variables, and there even a call that went elsewhere
 * will do, for a tail call. If their size is unknown, they may hold the remains of earlier calls.
 */
static bool seek_frame(struct ptop_walk *walk, const struct cursor *stuck, struct ptop_error *err) {
    uint64_t start;
    struct ptop_frame_shape shape;
    TRY(survey(stuck, &start, &shape, err));
    const uint64_t lowest = stuck->registers.value[PTOP_REGISTER_SP] + shape.local_bytes;
    const uint64_t end = walk->stack.address + walk->stack.size;
    const uint64_t words =
        lowest >= walk->stack.address && lowest < end ? (end - lowest) / sizeof end : 0;
    const struct frame_search searches[] = {
        {start, lowest, shape.may_be_larger ? 0 : SAVED_WORDS + 1, CALL_ELSEWHERE},
        {start, lowest, start ? words : 0, CALL_HERE},
        {start, lowest, words, CALL_TO_UNKNOWN},
    };
    for (size_t i = 0; i < PTOP_COUNT(searches); i++)
        TRY(try_frames(walk, stuck, searches[i], err));
    return true;
}

static bool climb(struct ptop_walk *walk, struct cursor cursor, struct ptop_error *err) {
    enum outcome outcome;
    return ascend(walk, &cursor, &outcome, err) &&
           (outcome != MOVED || seek_frame(walk, &cursor, err));
}

/* Walks anew, supposing that the leaf has no frame and has pushed so many words. With
 * `needs_callee`, the return address must follow a call that went straight to the leaf. */
static bool guess_words(struct ptop_walk *walk, const struct cursor *leaf, unsigned words,
                        bool needs_callee, struct ptop_error *err) {
    struct cursor caller = *leaf;
    enum outcome outcome;
    TRY(step_over_words(walk, &caller, words, &outcome, err));
    if (outcome != MOVED)
        return true;
    struct ptop_call call = call_at(&caller.site);
    uint64_t callee = caller.site.address + 1 + (uint64_t)call.distance;
    if (needs_callee &&
        (call.kind != PTOP_CALL_DIRECT || leaf->site.address - callee >= SMALL_FUNCTION_BYTES))
        return true;
    walk->sites.len = 0;
    return PTOP_PUSH(&walk->sites, err, leaf->site) && climb(walk, caller, err);
}

/* A leaf without a rule may not have made its frame, so the frame pointer may skip its caller or
 * be no pointer at all. A guess stands only if it leads to the root. */
static bool climb_from_bare_leaf(struct ptop_walk *walk, const struct cursor *leaf,
                                 struct ptop_error *err) {
    for (unsigned words = 0; !walk->is_complete && words < LEAF_WORDS; words++)
        TRY(guess_words(walk, leaf, words, true, err));
    if (walk->is_complete)
        return true;
    walk->sites.len = 0;
    TRY(climb(walk, *leaf, err));
    for (unsigned words = 0; !walk->is_complete && words < LEAF_WORDS; words++)
        TRY(guess_words(walk, leaf, words, false, err));
    if (walk->is_complete)
        return true;
    walk->sites.len = 0;
    return climb(walk, *leaf, err);
}

/* Just before it jumps to a handler, libgcc overwrites its own return address with the one that
 * leads into the handler's function. The original, further up, shows where that frame is. */
static bool retry_past_throw(struct ptop_walk *walk, const struct cursor *leaf,
                             struct ptop_error *err) {
    struct cursor cursor = *leaf;
    enum outcome outcome = MOVED;
    bool has_thrown = false;
    uint32_t depth = 0;
    for (; outcome == MOVED && !has_thrown && depth < PTOP_MIN(THROW_CALLS, walk->sites.len);
         depth++) {
        has_thrown = cursor.rule.throws;
        TRY(step(walk, &cursor, &outcome, err));
    }
    if (outcome != MOVED || !has_thrown ||
        !ptop_machine_skip_to_same_return(&walk->stack, &cursor.registers))
        return true;
    walk->sites.len = depth;
    return climb(walk, cursor, err);
}

bool ptop_walk_stack(struct ptop_walk *walk, const struct ptop_registers *registers,
                     struct ptop_error *err) {
    struct cursor leaf = {.registers = *registers, .is_interrupted = true};
    walk->sites.len = 0;
    walk->is_complete = false;
    TRY(find_site(walk, &leaf, err));
    TRY(rule_at(leaf.site.module.object, file_address(&leaf.site), &leaf.rule, err));
    if (leaf.rule.kind == PTOP_RULE_NONE)
        return climb_from_bare_leaf(walk, &leaf, err);
    return climb(walk, leaf, err) && (walk->is_complete || retry_past_throw(walk, &leaf, err));
}
