#include "importers/unwind/unwinder.h"

#include <stdlib.h>

#include "core/base/path.h"
#include "core/model/builder.h"
#include "importers/unwind/cursor.h"
#include "importers/unwind/jit/jit_code.h"
#include "importers/unwind/kernel_names.h"
#include "importers/unwind/python_weave.h"

struct ptop_unwinder {
    struct ptop_spaces spaces;
    struct ptop_walk walk;
    struct ptop_namer namer;
    struct ptop_kernel_namer kernel;
    struct ptop_weaver weaver;
    struct ptop_jit_code jit_code;
};

/* A signature takes the bits above the kernel's size of address, which is 36 to 52 bits. The kernel
 * puts libraries and the first stack near the top, so the highest address that was seen tells. */
static void note_address(struct ptop_walk *walk, uint64_t address) {
    enum { MOST_ADDRESS_BITS = 52 };
    while (address >> MOST_ADDRESS_BITS == 0 && address & walk->signature_bits)
        walk->signature_bits <<= 1;
}

bool ptop_unwinder_new(struct ptop_profile *profile, const struct ptop_machine *machine,
                       const char *const *symbol_directories, size_t directory_count,
                       struct ptop_unwinder **out, struct ptop_error *err) {
    struct ptop_unwinder *unwinder;
    *out = NULL;
    TRY(PTOP_NEW(unwinder, 1, err));
    unwinder->walk.machine = unwinder->spaces.objects.machine = machine;
    unwinder->walk.signature_bits = machine->signs_returns ? UINT64_MAX : 0;
    unwinder->walk.spaces = &unwinder->spaces;
    unwinder->walk.jit_code = &unwinder->jit_code;
    unwinder->jit_code.profile = profile;
    unwinder->namer.profile = unwinder->kernel.profile = profile;
    if (!ptop_symbols_new(symbol_directories, directory_count, &unwinder->spaces.objects.symbols,
                          err)) {
        free(unwinder);
        return false;
    }
    *out = unwinder;
    return true;
}

void ptop_unwinder_free(struct ptop_unwinder *unwinder) {
    if (!unwinder)
        return;
    ptop_jit_code_free(&unwinder->jit_code);
    ptop_spaces_free(&unwinder->spaces);
    free(unwinder->walk.sites.at);
    ptop_namer_free(&unwinder->namer);
    ptop_kernel_namer_free(&unwinder->kernel);
    ptop_weaver_free(&unwinder->weaver);
    free(unwinder);
}

void ptop_unwinder_replay(struct ptop_unwinder *unwinder) {
    unwinder->spaces.are_past = unwinder->namer.is_replay = true;
}

void ptop_unwinder_keep_code(struct ptop_unwinder *unwinder, struct ptop_code_keeper *keeper) {
    unwinder->namer.keeper = keeper;
}

static bool find_moment(struct ptop_unwinder *unwinder, struct ptop_image image, int64_t period,
                        int64_t time, struct ptop_moment *out, struct ptop_error *err) {
    struct ptop_space *space;
    return ptop_spaces_intern(&unwinder->spaces, image, &space, err) &&
           ptop_space_moment(space, period, time, out, err);
}

bool ptop_unwinder_track(struct ptop_unwinder *unwinder, const struct ptop_task_event *event,
                         struct ptop_error *err) {
    struct ptop_spaces *spaces = &unwinder->spaces;
    const struct ptop_image image = ptop_image_of(&event->task);
    struct ptop_moment moment;

    switch (event->kind) {
    case PTOP_PROCESS_FORK:
        return ptop_spaces_intern(spaces, image, &moment.space, err) &&
               ptop_spaces_fork(spaces, moment.space, event->fork, event->time, err);
    case PTOP_PROCESS_LOADED:
        for (uint32_t i = 0; i < event->loaded.len; i++)
            note_address(&unwinder->walk, event->loaded.at[i].start);
        return event->loaded.len == 0 ||
               (find_moment(unwinder, image, event->loaded.period, event->time, &moment, err) &&
                ptop_spaces_load(spaces, moment, &event->loaded, err));
    case PTOP_PROCESS_MAP:
        note_address(&unwinder->walk, event->mapping.start);
        return find_moment(unwinder, image, PTOP_PERIOD_BY_TIME, event->time, &moment, err) &&
               ptop_spaces_map(spaces, moment, &event->mapping, err);
    case PTOP_PROCESS_UNMAP:
        return find_moment(unwinder, image, event->time, event->time, &moment, err);
    default:
        return true;
    }
}

bool ptop_unwinder_end_image(struct ptop_unwinder *unwinder, uint32_t number,
                             struct ptop_error *err) {
    const bool ok = ptop_jit_code_end_image(&unwinder->jit_code, number, err);
    ptop_spaces_end(&unwinder->spaces, number);
    return ok;
}

bool ptop_unwinder_name_late(struct ptop_unwinder *unwinder, struct ptop_error *err) {
    return ptop_jit_code_name_late(&unwinder->jit_code, err);
}

int32_t ptop_unwinder_next_unread_jvm(const struct ptop_unwinder *unwinder, uint32_t *row) {
    return ptop_jit_code_next_unread_jvm(&unwinder->jit_code, row);
}

static void drop_own_sites(struct ptop_walk *walk) {
    static const char prefix[] = "libptop-";
    uint32_t kept = 0;
    for (uint32_t i = 0; i < walk->sites.len; i++) {
        const struct ptop_object *object = walk->sites.at[i].module.object;
        if (!object || strncmp(ptop_base_name(object->path), prefix, sizeof prefix - 1) != 0)
            walk->sites.at[kept++] = walk->sites.at[i];
    }
    walk->sites.len = kept;
    walk->is_complete &= kept != 0;
}

static bool walk_sample(struct ptop_unwinder *unwinder, struct ptop_image image, int64_t time,
                        const struct ptop_stack_sample *sample, struct ptop_error *err) {
    struct ptop_walk *walk = &unwinder->walk;
    struct ptop_registers registers = {walk->machine, .lost = sample->lost_registers};
    memcpy(registers.value, sample->registers,
           walk->machine->register_count * sizeof *registers.value);
    walk->stack = sample->stack;
    note_address(walk, ptop_sp(&registers) | ptop_pc(&registers));
    return find_moment(unwinder, image, sample->period, time, &walk->moment, err) &&
           ptop_walk_stack(walk, &registers, err);
}

static bool name_sample(struct ptop_unwinder *unwinder, const struct ptop_stack_sample *sample,
                        struct ptop_woven *out, struct ptop_error *err) {
    out->has_leaf = true;
    return sample->python ? ptop_weave_python(&unwinder->weaver, &unwinder->namer, &unwinder->walk,
                                              sample->python, out, err)
                          : ptop_name_walk(&unwinder->namer, &unwinder->walk, &out->stack, err);
}

bool ptop_unwind_sample(struct ptop_unwinder *unwinder, struct ptop_image image, int64_t time,
                        const struct ptop_stack_sample *sample, struct ptop_unwound *out,
                        struct ptop_error *err) {
    const struct ptop_walk *walk = &unwinder->walk;
    struct ptop_woven named = {.has_leaf = true};
    *out = (struct ptop_unwound){.is_complete = true};
    if (sample->registers) {
        TRY(walk_sample(unwinder, image, time, sample, err) &&
            name_sample(unwinder, sample, &named, err));
        out->stack = named.stack;
        out->is_complete = walk->is_complete;
        out->root = walk->is_complete ? walk->reach : 0;
        out->is_joined = sample->late_bytes != 0 && walk->reach - sample->stack.address >
                                                        sample->stack.size - sample->late_bytes;
    }
    return !named.has_leaf || ptop_name_kernel_calls(&unwinder->kernel, sample->kernel_calls,
                                                     sample->kernel_depth, &out->stack, err);
}

static bool name_variable_in(const struct ptop_module *module, uint64_t address,
                             struct ptop_buffer *out, struct ptop_error *err) {
    return !module->object || !module->object->binary ||
           ptop_binary_name_variable(module->object->binary, address - module->bias, out, err);
}

/* The maps in /proc are not read for this, since only their code mappings are kept. A library
 * that the loader has not listed yet is still found if it is on the stack. */
bool ptop_unwinder_name_variable(struct ptop_unwinder *unwinder, uint64_t address,
                                 struct ptop_buffer *out, struct ptop_error *err) {
    const struct ptop_walk *walk = &unwinder->walk;
    const struct ptop_moment long_ago = {walk->moment.space, walk->moment.period, 0};
    const size_t before = out->len;
    struct ptop_module listed;
    TRY(ptop_spaces_find(&unwinder->spaces, long_ago, address, &listed, err) &&
        name_variable_in(&listed, address, out, err));
    for (uint32_t i = 0; out->len == before && i < walk->sites.len; i++)
        TRY(name_variable_in(&walk->sites.at[i].module, address, out, err));
    return true;
}

uint64_t ptop_unwinder_sp_at(const struct ptop_unwinder *unwinder, uint32_t depth) {
    const struct ptop_walk *walk = &unwinder->walk;
    return depth < walk->sites.len    ? walk->sites.at[depth].sp
           : depth == walk->sites.len ? walk->reach
                                      : 0;
}

bool ptop_unwind_caller(struct ptop_unwinder *unwinder, struct ptop_image image, int64_t time,
                        const struct ptop_stack_sample *sample, ptop_stack_id *out,
                        struct ptop_error *err) {
    TRY(walk_sample(unwinder, image, time, sample, err));
    drop_own_sites(&unwinder->walk);
    struct ptop_woven named;
    TRY(name_sample(unwinder, sample, &named, err));
    *out = named.stack;
    return true;
}

static bool walk_addresses(struct ptop_unwinder *unwinder, struct ptop_image image, int64_t time,
                           struct ptop_returns returns, bool has_leaf, struct ptop_error *err) {
    struct ptop_walk *walk = &unwinder->walk;
    struct ptop_site site = {0};

    walk->sites.len = 0;
    walk->is_complete = true;
    TRY(find_moment(unwinder, image, PTOP_PERIOD_BY_TIME, time, &walk->moment, err));
    for (size_t i = 0; i < returns.len; i++) {
        site.address = returns.at[i] - (i != 0 || !has_leaf);
        if (site.address < site.module.start || site.address >= site.module.end)
            TRY(ptop_spaces_find(walk->spaces, walk->moment, site.address, &site.module, err));
        TRY(PTOP_PUSH(&walk->sites, err, site));
    }
    return true;
}

bool ptop_unwind_returns(struct ptop_unwinder *unwinder, struct ptop_image image, int64_t time,
                         struct ptop_returns returns, ptop_stack_id *out, struct ptop_error *err) {
    TRY(walk_addresses(unwinder, image, time, returns, false, err));
    drop_own_sites(&unwinder->walk);
    return ptop_name_walk(&unwinder->namer, &unwinder->walk, out, err);
}

/* Frame pointers skip the caller of a function that has made no frame yet. Once it has, the link
 * register is the chain's next address, or points into the function itself. */
static bool is_skipped(const struct ptop_walk *walk, const struct ptop_site *caller, bool *out,
                       struct ptop_error *err) {
    const struct ptop_site *leaf = walk->sites.at;
    struct ptop_object *object = leaf->module.object;
    struct ptop_rule rule = {.kind = PTOP_RULE_NONE};
    uint64_t starts[2] = {0, 1};
    TRY(!object || !object->binary ||
        ptop_rules_find(&object->rules, object->binary, ptop_site_file_address(leaf), &rule, err));
    *out = rule.kind != PTOP_RULE_NONE && ptop_rule_needs_link(&object->rules, rule);
    if (*out || ptop_site_call(caller).kind == PTOP_CALL_NONE ||
        (walk->sites.len > 1 && leaf[1].address == caller->address))
        return true;
    TRY(!object || caller->module.object != object ||
        (ptop_binary_function_start(object->binary, ptop_site_file_address(leaf), &starts[0],
                                    err) &&
         ptop_binary_function_start(object->binary, ptop_site_file_address(caller), &starts[1],
                                    err)));
    *out = starts[0] != starts[1];
    return true;
}

static bool add_skipped_caller(struct ptop_walk *walk, uint64_t link, struct ptop_error *err) {
    struct ptop_site caller = {.address = (link & ~walk->signature_bits) - 1};
    bool is_missing;
    TRY(ptop_spaces_find(walk->spaces, walk->moment, caller.address, &caller.module, err) &&
        is_skipped(walk, &caller, &is_missing, err));
    if (!is_missing)
        return true;
    TRY(PTOP_PUSH(&walk->sites, err, caller));
    memmove(walk->sites.at + 2, walk->sites.at + 1, (walk->sites.len - 2) * sizeof caller);
    walk->sites.at[1] = caller;
    return true;
}

bool ptop_unwind_chain(struct ptop_unwinder *unwinder, struct ptop_image image, int64_t time,
                       struct ptop_returns chain, uint64_t link, ptop_stack_id *out,
                       struct ptop_error *err) {
    return walk_addresses(unwinder, image, time, chain, true, err) &&
           (!link || !chain.len || add_skipped_caller(&unwinder->walk, link, err)) &&
           ptop_name_walk(&unwinder->namer, &unwinder->walk, out, err);
}
