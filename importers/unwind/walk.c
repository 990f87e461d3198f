#include "importers/unwind/walk.h"

#include "importers/unwind/cursor.h"
#include "importers/unwind/jit/jit_code.h"
#include "importers/unwind/lost_link.h"

enum {
    SMALL_FUNCTION_BYTES = 512, /* a leaf this close after a call's target is its callee */
    LEAF_WORDS = 8,             /* how far up a leaf's return address is sought */
    THROW_CALLS = 4,            /* the throwing function is this many frames from the leaf */
    SAVED_WORDS = 6,            /* the registers that a function may push below its frame */
    FRAME_GUESSES = 64,
    SURVEYED_BYTES = 4096,
};

static bool lacks_frame_pointer(const struct ptop_cursor *cursor) {
    const struct ptop_object *object = cursor->site.module.object;
    return !cursor->site.java.is_known &&
           !ptop_register_get(&cursor->registers, cursor->registers.machine->fp, &(uint64_t){0}) &&
           (!object || ptop_rule_needs_frame_pointer(&object->rules, cursor->rule));
}

/* Adds the cursor's site and those of its callers, until one needs a frame pointer that is lost.
 * The cursor is then left there, and the outcome is PTOP_MOVED. */
static bool ascend(struct ptop_walk *walk, struct ptop_cursor *cursor, enum ptop_move *out,
                   struct ptop_error *err) {
    /* Each call takes a word of the stack, so a longer walk is going in circles. */
    uint64_t most_sites = walk->stack.size / sizeof(uint64_t) + 2;
    for (*out = PTOP_MOVED; *out == PTOP_MOVED;) {
        TRY(PTOP_PUSH(&walk->sites, err, cursor->site));
        if (lacks_frame_pointer(cursor))
            break;
        TRY(ptop_step(walk, cursor, out, err));
        if (*out == PTOP_MOVED && walk->sites.len >= most_sites)
            *out = PTOP_LOST;
    }
    walk->is_complete = *out == PTOP_AT_ROOT;
    walk->reach = ptop_sp(&cursor->registers);
    return true;
}

/* Where the cursor's function starts in its file, or 0; and what its code says of its frame. */
static bool survey(const struct ptop_cursor *cursor, uint64_t *start,
                   struct ptop_frame_shape *shape, struct ptop_error *err) {
    const struct ptop_object *object = cursor->site.module.object;
    const uint64_t address = ptop_site_file_address(&cursor->site);
    *start = 0;
    TRY(!object || !object->binary ||
        ptop_binary_function_start(object->binary, address, start, err));
    const size_t bytes = PTOP_MIN(address + 1 - *start, SURVEYED_BYTES);
    const uint8_t *code = *start ? ptop_object_code_before(object, *start + bytes, bytes) : NULL;
    *shape = code ? cursor->registers.machine->frame_shape(code, bytes)
                  : (struct ptop_frame_shape){0, true};
    return true;
}

/* How far a return address shows that its call led into a function. */
enum evidence { NO_CALL, CALL_ELSEWHERE, CALL_TO_UNKNOWN, CALL_HERE };

static enum evidence weigh_call(const struct ptop_cursor *caller, const struct ptop_cursor *callee,
                                uint64_t start) {
    const struct ptop_call call = ptop_site_call(&caller->site);
    if (!caller->site.module.object || caller->rule.kind == PTOP_RULE_SIGNAL)
        return CALL_TO_UNKNOWN;
    if (call.kind == PTOP_CALL_NONE)
        return NO_CALL;
    if (call.kind == PTOP_CALL_INDIRECT || !start ||
        caller->site.module.object != callee->site.module.object)
        return CALL_TO_UNKNOWN;
    return ptop_site_file_address(&caller->site) + 1 + (uint64_t)call.distance == start
               ? CALL_HERE
               : CALL_ELSEWHERE;
}

struct frame_search {
    uint64_t function_start, lowest, words;
    enum evidence least;
};

/* A guess is accepted only if unwinding from it reaches the root. */
static bool try_frames(struct ptop_walk *walk, const struct ptop_cursor *stuck,
                       struct frame_search search, struct ptop_error *err) {
    const uint32_t depth = walk->sites.len;
    unsigned guesses = 0;
    for (uint64_t word = 0; !walk->is_complete && word < search.words && guesses < FRAME_GUESSES;
         word++) {
        struct ptop_cursor caller = *stuck;
        enum ptop_move outcome;
        ptop_register_set(&caller.registers, caller.registers.machine->fp,
                          search.lowest + word * sizeof word);
        TRY(caller.rule.kind == PTOP_RULE_NONE
                ? ptop_step_by_frame_pointer(walk, &caller, &outcome, err)
                : ptop_step_by_rule(walk, &caller, &outcome, err));
        if (outcome != PTOP_MOVED ||
            weigh_call(&caller, stuck, search.function_start) < search.least)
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
static bool seek_frame(struct ptop_walk *walk, const struct ptop_cursor *stuck,
                       struct ptop_error *err) {
    uint64_t start;
    struct ptop_frame_shape shape;
    TRY(survey(stuck, &start, &shape, err));
    const uint64_t lowest = ptop_sp(&stuck->registers) + shape.local_bytes;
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

static bool climb(struct ptop_walk *walk, struct ptop_cursor cursor, struct ptop_error *err) {
    enum ptop_move outcome;
    return ascend(walk, &cursor, &outcome, err) &&
           (outcome != PTOP_MOVED || seek_frame(walk, &cursor, err));
}

static bool has_called(const struct ptop_cursor *caller, const struct ptop_cursor *leaf) {
    const struct ptop_call call = ptop_site_call(&caller->site);
    const uint64_t callee = caller->site.address + 1 + (uint64_t)call.distance;
    /* A link register that is left over from a call of the leaf's own points into the leaf. */
    if (leaf->registers.machine->link && (caller->rule.kind != PTOP_RULE_NONE ||
                                          caller->site.module.object != leaf->site.module.object))
        return true;
    return call.kind == PTOP_CALL_DIRECT && leaf->site.address - callee < SMALL_FUNCTION_BYTES;
}

/* Unwinds again, assuming that the leaf has no frame and has pushed that many words. With
 * `needs_callee`, the return address must be shown to follow a call of the leaf. */
static bool guess_words(struct ptop_walk *walk, const struct ptop_cursor *leaf, unsigned words,
                        bool needs_callee, struct ptop_error *err) {
    struct ptop_cursor caller = *leaf;
    enum ptop_move outcome;
    TRY(ptop_step_over_words(walk, &caller, words, &outcome, err));
    if (outcome != PTOP_MOVED || (needs_callee && !has_called(&caller, leaf)))
        return true;
    walk->sites.len = 0;
    return PTOP_PUSH(&walk->sites, err, leaf->site) && climb(walk, caller, err);
}

/* Some runtimes tell where the return address of a leaf without a rule is. */
static bool climb_from_frameless_leaf(struct ptop_walk *walk, const struct ptop_cursor *leaf,
                                      struct ptop_error *err) {
    struct ptop_cursor cursor = *leaf;
    enum ptop_move outcome = PTOP_MOVED;
    /* A function may call another one to make its frame. */
    while (outcome == PTOP_MOVED && walk->sites.len < 2 && cursor.rule.kind == PTOP_RULE_NONE) {
        int words;
        TRY(ptop_jit_code_frameless_words(walk, &cursor.site, &cursor.registers, &words, err));
        if (words < 0 ||
            !walk->machine->step_over_words(&walk->stack, (unsigned)words, &cursor.registers))
            break;
        TRY(PTOP_PUSH(&walk->sites, err, cursor.site) &&
            ptop_cursor_return(walk, &cursor, &outcome, err));
    }
    return walk->sites.len == 0 || outcome != PTOP_MOVED || climb(walk, cursor, err);
}

/* A leaf without CFI may not have set up its frame, so the frame pointer may skip its caller or
 * be no pointer at all. A guess is accepted only if it reaches the root. */
static bool climb_from_bare_leaf(struct ptop_walk *walk, const struct ptop_cursor *leaf,
                                 struct ptop_error *err) {
    TRY(climb_from_frameless_leaf(walk, leaf, err));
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
static bool retry_past_throw(struct ptop_walk *walk, const struct ptop_cursor *leaf,
                             struct ptop_error *err) {
    struct ptop_cursor cursor = *leaf;
    enum ptop_move outcome = PTOP_MOVED;
    bool has_thrown = false;
    uint32_t depth = 0;
    for (; outcome == PTOP_MOVED && !has_thrown && depth < PTOP_MIN(THROW_CALLS, walk->sites.len);
         depth++) {
        has_thrown = cursor.rule.throws;
        TRY(ptop_step(walk, &cursor, &outcome, err));
    }
    if (outcome != PTOP_MOVED || !has_thrown || !walk->machine->skip_to_same_return ||
        !walk->machine->skip_to_same_return(&walk->stack, &cursor.registers))
        return true;
    walk->sites.len = depth;
    return climb(walk, cursor, err);
}

bool ptop_walk_stack(struct ptop_walk *walk, const struct ptop_registers *registers,
                     struct ptop_error *err) {
    struct ptop_cursor leaf;
    walk->sites.len = 0;
    walk->is_complete = false;
    TRY(ptop_cursor_start(walk, registers, &leaf, err));
    if (leaf.rule.kind == PTOP_RULE_NONE && !leaf.site.java.is_known)
        return climb_from_bare_leaf(walk, &leaf, err);
    if (ptop_cursor_lacks_link(&leaf) && !leaf.rule.may_switch_stacks)
        return PTOP_PUSH(&walk->sites, err, leaf.site) &&
               ptop_seek_lost_link(walk, &leaf, climb, err);
    return climb(walk, leaf, err) && (walk->is_complete || retry_past_throw(walk, &leaf, err));
}
