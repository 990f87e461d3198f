#include "importers/unwind/lost_link.h"

enum {
    WORD = sizeof(uint64_t),
    SEARCHED_WORDS = 512, /* of the caller's frame */
    SEARCHED_CODE_BYTES = 32 << 10,
    MOST_GUESSES = 8,
    MOST_PAIRS_ABOVE = 32, /* of a frame without a record, above its return address */
};

struct search {
    struct ptop_walk *walk;
    ptop_climber *climb;
    const struct ptop_cursor *leaf;
    uint64_t leaf_start;
    struct ptop_registers registers; /* the caller's, without its pc */
};

/* Where a direct call leads. Behind a PLT stub, only a function of the leaf's library is found;
 * for any other the module's object becomes NULL. */
static bool follow_call(const struct search *search, struct ptop_module *module, uint64_t *address,
                        struct ptop_error *err) {
    struct ptop_text name;
    TRY(ptop_binary_name_target(module->object->binary, *address, &name, err));
    if (!ptop_text_strip_suffix(&name, "@plt"))
        return true;
    *module = search->leaf->site.module;
    TRY(ptop_binary_find_function(module->object->binary, name, address, err));
    module->object = *address ? module->object : NULL;
    return true;
}

/* Finds a call of the leaf in the function that starts there. *out is the address that it returns
 * to at run time, or 0. */
static bool find_call(const struct search *search, struct ptop_module module, uint64_t function,
                      uint64_t *out, bool *is_only, struct ptop_error *err) {
    const uint64_t step = search->walk->machine->call_bytes;
    uint64_t start, size;
    *out = 0;
    TRY(ptop_binary_function_bounds(module.object->binary, function, &start, &size, err));
    for (uint64_t end = start + step; end <= start + PTOP_MIN(size, SEARCHED_CODE_BYTES);
         end += step) {
        const struct ptop_call call = ptop_object_call_before(module.object, end);
        struct ptop_module target = module;
        uint64_t address = end + (uint64_t)call.distance;
        if (call.kind != PTOP_CALL_DIRECT)
            continue;
        TRY(module.object == search->leaf->site.module.object ||
            follow_call(search, &target, &address, err));
        if (target.object != search->leaf->site.module.object || address != search->leaf_start)
            continue;
        *is_only = *out == 0;
        *out = module.bias + end;
    }
    return true;
}

/* `outer` is the caller's caller, if the slot that it was read from holds a live return address. */
static bool try_named(const struct search *search, const struct ptop_cursor *outer,
                      struct ptop_error *err) {
    struct ptop_walk *walk = search->walk;
    const struct ptop_call call = ptop_site_call(&outer->site);
    struct ptop_module module = outer->site.module;
    uint64_t function = ptop_site_file_address(&outer->site) + 1 + (uint64_t)call.distance, pc = 0;
    bool is_only = false;
    if (call.kind != PTOP_CALL_DIRECT)
        return true;
    TRY(follow_call(search, &module, &function, err) &&
        (!module.object || find_call(search, module, function, &pc, &is_only, err)));
    if (!pc)
        return true;
    struct ptop_cursor caller = {.registers = search->registers};
    enum ptop_move outcome;
    ptop_register_set(&caller.registers, walk->machine->pc, pc);
    TRY(ptop_cursor_return(walk, &caller, &outcome, err) &&
        (outcome != PTOP_MOVED || search->climb(walk, caller, err)));
    walk->is_complete &= walk->sites.len > 2 && walk->sites.at[2].address == outer->site.address;
    /* Any one of several calls might give a wrong line, and wrong inlined functions. */
    if (walk->is_complete && !is_only)
        walk->sites.at[1].address = module.bias + function;
    return true;
}

/* The return address is taken for half of a frame record, and then for part of a plain frame. */
static bool try_unnamed(const struct search *search, uint64_t slot, struct ptop_error *err) {
    struct ptop_walk *walk = search->walk;
    const struct ptop_machine *machine = walk->machine;
    const struct ptop_site unknown = {.sp = ptop_sp(&search->registers)};
    for (unsigned guess = 0; !walk->is_complete && guess <= MOST_PAIRS_ABOVE; guess++) {
        struct ptop_cursor outer = {.registers = search->registers};
        enum ptop_move outcome;
        uint64_t link = 0;
        if (guess == 0) {
            ptop_register_set(&outer.registers, machine->fp, slot - WORD);
            TRY(ptop_step_by_frame_pointer(walk, &outer, &outcome, err));
        } else {
            ptop_stack_copy_read(&walk->stack, slot, WORD, &link);
            ptop_register_set(&outer.registers, machine->link, link);
            ptop_register_set(&outer.registers, machine->sp, slot - slot % (2 * sizeof slot));
            TRY(ptop_step_over_words(walk, &outer, guess, &outcome, err));
        }
        walk->sites.len = 1;
        TRY(outcome != PTOP_MOVED ||
            (PTOP_PUSH(&walk->sites, err, unknown) && search->climb(walk, outer, err)));
    }
    return true;
}

static bool try_slots(const struct search *search, bool needs_name, struct ptop_error *err) {
    struct ptop_walk *walk = search->walk;
    const uint64_t sp = ptop_sp(&search->registers);
    unsigned guesses = 0;
    for (uint64_t slot = sp, word;
         !walk->is_complete && slot - sp < SEARCHED_WORDS * sizeof word && guesses < MOST_GUESSES &&
         ptop_stack_copy_read(&walk->stack, slot, WORD, &word);
         slot += WORD) {
        struct ptop_cursor outer = {.registers = search->registers};
        enum ptop_move outcome;
        ptop_register_set(&outer.registers, walk->machine->pc, word);
        TRY(ptop_cursor_return(walk, &outer, &outcome, err));
        if (outcome != PTOP_MOVED || ptop_site_call(&outer.site).kind == PTOP_CALL_NONE)
            continue;
        guesses++;
        TRY(needs_name ? try_named(search, &outer, err) : try_unnamed(search, slot, err));
        if (!walk->is_complete)
            walk->sites.len = 1;
    }
    return true;
}

bool ptop_seek_lost_link(struct ptop_walk *walk, const struct ptop_cursor *leaf,
                         ptop_climber *climb, struct ptop_error *err) {
    const struct ptop_module *module = &leaf->site.module;
    struct search search = {walk, climb, leaf, .registers = leaf->registers};
    ptop_register_set(&search.registers, walk->machine->link, 0);
    if (!ptop_rule_apply(&module->object->rules, leaf->rule, module->bias, &walk->stack,
                         &search.registers))
        return true;
    return ptop_binary_function_bounds(module->object->binary, ptop_site_file_address(&leaf->site),
                                       &search.leaf_start, &(uint64_t){0}, err) &&
           try_slots(&search, true, err) && try_slots(&search, false, err);
}
