#include "importers/unwind/unwinder.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/unwind/stack_names.h"

struct ptop_unwinder {
    struct ptop_spaces spaces;
    struct ptop_walk walk;
    struct ptop_namer namer;
};

bool ptop_unwinder_new(struct ptop_profile *profile, const char *const *symbol_directories,
                       size_t directory_count, struct ptop_unwinder **out, struct ptop_error *err) {
    struct ptop_unwinder *unwinder;
    *out = NULL;
    TRY(PTOP_NEW(unwinder, 1, err));
    unwinder->walk.spaces = &unwinder->spaces;
    unwinder->namer.profile = profile;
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
    ptop_spaces_free(&unwinder->spaces);
    free(unwinder->walk.sites.at);
    ptop_namer_free(&unwinder->namer);
    free(unwinder);
}

bool ptop_unwinder_add_modules(struct ptop_unwinder *unwinder, struct ptop_image image,
                               const struct ptop_record *record, struct ptop_error *err) {
    const struct ptop_modules_record *list = (const void *)record;
    struct ptop_space *space;
    struct ptop_modules *modules;
    if (record->size < sizeof *list)
        return true;
    TRY(ptop_spaces_intern(&unwinder->spaces, image, &space, err));
    TRY(ptop_modules_from_record(&unwinder->spaces.objects, image.pid, list, &modules, err));
    return !modules || ptop_space_add_list(space, list->epoch, modules, err);
}

bool ptop_unwinder_add_fork(struct ptop_unwinder *unwinder, struct ptop_image image,
                            const struct ptop_record *record, struct ptop_error *err) {
    const struct ptop_fork_record *fork = (const void *)record;
    struct ptop_space *child;
    return record->size < sizeof *fork ||
           (ptop_spaces_intern(&unwinder->spaces, image, &child, err) &&
            ptop_spaces_fork(&unwinder->spaces, child, fork->parent_image, fork->epoch, err));
}

void ptop_unwinder_end_image(struct ptop_unwinder *unwinder, uint32_t number) {
    ptop_spaces_end(&unwinder->spaces, number);
}

static void drop_own_sites(struct ptop_walk *walk) {
    static const char prefix[] = "libptop-";
    uint32_t kept = 0;
    for (uint32_t i = 0; i < walk->sites.len; i++) {
        const struct ptop_object *object = walk->sites.at[i].module.object;
        if (!object || strncmp(ptop_file_name(object->path), prefix, sizeof prefix - 1) != 0)
            walk->sites.at[kept++] = walk->sites.at[i];
    }
    walk->sites.len = kept;
    walk->is_complete &= kept != 0;
}

static bool unwind(struct ptop_unwinder *unwinder, struct ptop_image image,
                   const struct ptop_record *record, uint64_t lost_registers, bool drops_own,
                   struct ptop_unwound *out, struct ptop_error *err) {
    const struct ptop_sample_record *sample = (const void *)record;
    *out = (struct ptop_unwound){0};
    if (record->size < sizeof *sample || sample->stack_bytes > record->size - sizeof *sample)
        return true;

    struct ptop_walk *walk = &unwinder->walk;
    walk->moment = (struct ptop_moment){.epoch = sample->epoch, .time = sample->time};
    walk->stack = (struct ptop_stack_copy){(const uint8_t *)(sample + 1), sample->stack_address,
                                           sample->stack_bytes};
    struct ptop_registers registers = {.lost = lost_registers};
    memcpy(registers.value, sample->registers, sizeof registers.value);
    TRY(ptop_spaces_intern(&unwinder->spaces, image, &walk->moment.space, err));
    TRY(ptop_walk_stack(walk, &registers, err));
    if (drops_own)
        drop_own_sites(walk);
    out->is_complete = walk->is_complete;
    return ptop_name_walk(&unwinder->namer, walk, &out->stack, err);
}

bool ptop_unwind_sample(struct ptop_unwinder *unwinder, struct ptop_image image,
                        const struct ptop_record *record, struct ptop_unwound *out,
                        struct ptop_error *err) {
    return unwind(unwinder, image, record, 0, false, out, err);
}

bool ptop_unwind_blocked(struct ptop_unwinder *unwinder, struct ptop_image image,
                         const struct ptop_record *record, struct ptop_unwound *out,
                         struct ptop_error *err) {
    const uint64_t known = UINT64_C(1) << PTOP_REGISTER_SP | UINT64_C(1) << PTOP_REGISTER_PC;
    return unwind(unwinder, image, record, ~known, false, out, err);
}

static bool name_variable_in(const struct ptop_module *module, uint64_t address,
                             struct ptop_buffer *out, struct ptop_error *err) {
    return !module->object || !module->object->binary ||
           ptop_binary_name_variable(module->object->binary, address - module->bias, out, err);
}

/* The kernel is not asked, since it tells only of code. A library that has not been listed yet is
 * found if it is on the stack. */
bool ptop_unwinder_name_variable(struct ptop_unwinder *unwinder, uint64_t address,
                                 struct ptop_buffer *out, struct ptop_error *err) {
    const struct ptop_walk *walk = &unwinder->walk;
    const struct ptop_moment long_ago = {walk->moment.space, walk->moment.epoch, 0};
    const size_t before = out->len;
    struct ptop_module listed;
    TRY(ptop_spaces_find(&unwinder->spaces, long_ago, address, &listed, err) &&
        name_variable_in(&listed, address, out, err));
    for (uint32_t i = 0; out->len == before && i < walk->sites.len; i++)
        TRY(name_variable_in(&walk->sites.at[i].module, address, out, err));
    return true;
}

bool ptop_unwind_caller(struct ptop_unwinder *unwinder, struct ptop_image image,
                        const struct ptop_record *record, ptop_stack_id *out,
                        struct ptop_error *err) {
    struct ptop_unwound unwound;
    TRY(unwind(unwinder, image, record, 0, true, &unwound, err));
    *out = unwound.stack;
    return true;
}

bool ptop_unwind_returns(struct ptop_unwinder *unwinder, struct ptop_image image,
                         const struct ptop_returns *returns, ptop_stack_id *out,
                         struct ptop_error *err) {
    struct ptop_walk *walk = &unwinder->walk;
    struct ptop_site site = {0};
    walk->moment = (struct ptop_moment){.epoch = returns->epoch, .time = returns->time};
    walk->sites.len = 0;
    walk->is_complete = true;
    TRY(ptop_spaces_intern(&unwinder->spaces, image, &walk->moment.space, err));
    for (size_t i = 0; i < returns->len; i++) {
        site.address = returns->at[i] - 1;
        if (site.address < site.module.start || site.address >= site.module.end)
            TRY(ptop_spaces_find(walk->spaces, walk->moment, site.address, &site.module, err));
        TRY(PTOP_PUSH(&walk->sites, err, site));
    }
    drop_own_sites(walk);
    return ptop_name_walk(&unwinder->namer, walk, out, err);
}
