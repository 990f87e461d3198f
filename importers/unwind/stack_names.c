#include "importers/unwind/stack_names.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/symbols/demangle.h"
#include "importers/symbols/origin.h"
#include "importers/unwind/jit/jit_code.h"
#include "importers/unwind/unwinder.h"

static bool intern(struct ptop_profile *profile, const char *text, ptop_string_id *out,
                   struct ptop_error *err) {
    return ptop_intern_string(profile, ptop_text_of(text), out, err);
}

static enum ptop_origin origin_of(const struct ptop_object *object) {
    return object->is_program ? PTOP_ORIGIN_PROGRAM
                              : ptop_origin_of(ptop_text_of(object->path), PTOP_PATH_LOADED);
}

static bool describe_object(struct ptop_profile *profile, struct ptop_object *object,
                            struct ptop_error *err) {
    struct ptop_library library = {0};
    struct ptop_build_id_text build_id = ptop_build_id_format(&object->build_id);
    return intern(profile, object->name, &library.name, err) &&
           intern(profile, object->path, &library.path, err) &&
           intern(profile, build_id.at, &library.build_id, err) &&
           ptop_intern_origin(profile, origin_of(object), &object->category, err) &&
           ptop_intern_library(profile, &library, &object->library, err);
}

/* The chain then borrows `room`, and strings of the profile. */
static bool drop_signatures(struct ptop_profile *profile, struct ptop_chain *chain,
                            struct ptop_symbol room[PTOP_CHAIN_MAX], struct ptop_error *err) {
    chain->len = PTOP_MIN(chain->len, PTOP_CHAIN_MAX);
    for (uint32_t i = 0; i < chain->len; i++) {
        ptop_string_id name;
        room[i] = chain->at[i];
        TRY(ptop_intern_string(profile, ptop_without_signature(ptop_text_of(room[i].name)), &name,
                               err));
        room[i].name = ptop_string(profile, name);
    }
    chain->at = room;
    return true;
}

static bool add_chain(struct ptop_namer *namer, const struct ptop_module *module, uint64_t address,
                      struct ptop_error *err) {
    struct ptop_object *object = module->object;
    TRY(object->library.i || describe_object(namer->profile, object, err));
    struct ptop_chain chain = {0};
    TRY(!object->binary || ptop_binary_look_up(object->binary, address, &chain, err));
    struct ptop_symbol room[PTOP_CHAIN_MAX];
    TRY(!namer->is_replay || drop_signatures(namer->profile, &chain, room, err));

    struct ptop_location place = {.address = address - object->base,
                                  .library = object->library,
                                  .category = object->category,
                                  .flags = PTOP_LOCATION_HAS_ADDRESS};
    if (!object->binary && namer->is_replay)
        place.flags |= PTOP_LOCATION_FILE_OFFSET;
    TRY(!chain.is_go_runtime ||
        ptop_intern_origin(namer->profile, PTOP_ORIGIN_SYSTEM, &place.category, err));
    struct ptop_chain_locations locations;
    TRY(ptop_intern_chain(namer->profile, chain, &place, &locations, err));
    for (uint32_t i = 0; i < locations.len; i++)
        TRY(PTOP_PUSH(&namer->chains, err, locations.at[i]));
    return PTOP_PUSH(&namer->chains, err, (ptop_location_id){0});
}

static bool keep_code(struct ptop_namer *namer, const struct ptop_site *site, bool is_sampled,
                      struct ptop_error *err) {
    const struct ptop_object *object = site->module.object;
    const uint64_t address = site->address - site->module.bias;
    const struct ptop_code_block *block;
    if (!namer->keeper || !object || !object->binary || !object->library.i)
        return true;
    return is_sampled
               ? ptop_keep_code(namer->keeper, object->binary, object->library, address, &block,
                                err)
               : ptop_keep_caller(namer->keeper, object->binary, object->library, address, err);
}

bool ptop_site_chain(struct ptop_namer *namer, const struct ptop_site *site,
                     const ptop_location_id **out, struct ptop_error *err) {
    uint64_t address = site->address - site->module.bias;
    uint32_t *known = ptop_map_slot(&site->module.object->chain_by_address, address, err);
    TRY(known);
    if (!*known) {
        uint32_t first = namer->chains.len;
        TRY(add_chain(namer, &site->module, address, err));
        *known = first + 1;
        TRY(keep_code(namer, site, false, err));
    }
    *out = &namer->chains.at[*known - 1];
    return true;
}

bool ptop_push_site(struct ptop_namer *namer, const struct ptop_walk *walk,
                    const struct ptop_site *site, ptop_stack_id *stack, struct ptop_error *err) {
    if (site->module.object) {
        const ptop_location_id *chain;
        TRY(ptop_site_chain(namer, site, &chain, err));
        for (; chain->i; chain++)
            TRY(ptop_intern_stack(namer->profile, *stack, *chain, stack, err));
        return site != walk->sites.at || keep_code(namer, site, true, err);
    }
    return ptop_jit_code_push(walk, site, stack, err);
}

static struct ptop_named_call call_at(const struct ptop_site *site, ptop_stack_id stack) {
    return (struct ptop_named_call){site->module.object, site->address - site->module.bias, stack};
}

/* Cuts the last path down to what this walk shares with it. */
static void keep_shared_calls(struct ptop_namer *namer, const struct ptop_walk *walk) {
    const uint32_t most = PTOP_MIN(namer->last_path.len, walk->sites.len);
    uint32_t shared = 0;
    for (; shared < most; shared++) {
        const struct ptop_named_call *last = &namer->last_path.at[shared],
                                     call = call_at(&walk->sites.at[walk->sites.len - 1 - shared],
                                                    last->stack);
        if (call.object != last->object || call.address != last->address)
            break;
    }
    namer->last_path.len = shared;
}

bool ptop_name_walk(struct ptop_namer *namer, const struct ptop_walk *walk, ptop_stack_id *out,
                    struct ptop_error *err) {
    *out = (ptop_stack_id){0};
    uint32_t unnamed = walk->sites.len;
    bool is_on_path = walk->is_complete;
    if (is_on_path) {
        keep_shared_calls(namer, walk);
        unnamed -= namer->last_path.len;
        if (namer->last_path.len != 0)
            *out = namer->last_path.at[namer->last_path.len - 1].stack;
    } else {
        TRY(ptop_push_name(namer->profile, PTOP_INCOMPLETE_STACK, PTOP_ORIGIN_OTHER, out, err));
    }
    while (unnamed > 0) {
        const struct ptop_site *site = &walk->sites.at[--unnamed];
        is_on_path &= site->module.object != NULL; /* the name of generated code may change */
        TRY(ptop_push_site(namer, walk, site, out, err));
        TRY(!is_on_path || PTOP_PUSH(&namer->last_path, err, call_at(site, *out)));
    }
    return true;
}

void ptop_namer_free(struct ptop_namer *namer) {
    free(namer->chains.at);
    free(namer->last_path.at);
}
