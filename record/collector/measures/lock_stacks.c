#include "record/collector/measures/lock_stacks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "record/collector/samplers/preload/decode.h"

/* A program can make locks without end, and each is a function of the profile. */
enum { MOST_NAMELESS_LOCKS = 10000, MOST_CACHED_LOCKS = 1 << 16 };
#define OTHER_LOCKS "[other locks]"

struct lock_key {
    uint64_t address;
    int64_t period;
    uint32_t image, is_mutex;
};

struct ptop_met_lock {
    struct lock_key key;
    ptop_location_id location;
};

/* It takes its category from the call. */
static bool intern_lock(struct ptop_profile *profile, struct ptop_text name, const char *kind,
                        uint64_t address, ptop_location_id *out, struct ptop_error *err) {
    struct ptop_function function = {0};
    struct ptop_location location = {.address = address};
    ptop_string_id library;
    return ptop_intern_string(profile, ptop_text_of(kind), &library, err) &&
           ptop_intern_resource(profile, library, PTOP_RESOURCE_UNKNOWN, &function.resource, err) &&
           ptop_intern_string(profile, name, &function.name, err) &&
           ptop_intern_function(profile, &function, &location.function, err) &&
           ptop_intern_location(profile, &location, out, err);
}

#define AS_NAME(name) #name,

static bool intern_call(struct ptop_lock_stacks *stacks, const struct ptop_lock_record *record,
                        ptop_location_id *out, struct ptop_error *err) {
    static const char *const names[] = {PTOP_LOCK_CALLS(AS_NAME)};
    struct ptop_function function = {0};
    struct ptop_location location = {.category = record->event == PTOP_LOCK_HELD ? stacks->holding
                                                                                 : stacks->waiting};
    return ptop_intern_string(stacks->profile, ptop_text_of(names[record->call]), &function.name,
                              err) &&
           ptop_intern_function(stacks->profile, &function, &location.function, err) &&
           ptop_intern_location(stacks->profile, &location, out, err);
}

static bool name_lock(struct ptop_lock_stacks *stacks, const struct lock_key *key,
                      ptop_location_id *out, struct ptop_error *err) {
    struct ptop_buffer *name = &stacks->name;
    const char *kind = key->is_mutex ? "mutex" : "rwlock";
    name->len = 0;
    TRY(ptop_unwinder_name_variable(stacks->unwinder, key->address, name, err));
    if (name->len == 0) {
        TRY(ptop_buffer_printf(name, err, "0x%" PRIx64, key->address));
        const bool is_new = !ptop_strings_find(&stacks->profile->strings, ptop_buffer_text(name),
                                               &(ptop_string_id){0});
        if (is_new && stacks->nameless_locks == MOST_NAMELESS_LOCKS)
            return intern_lock(stacks->profile, ptop_text_of(OTHER_LOCKS), kind, 0, out, err);
        stacks->nameless_locks += is_new;
    }
    return intern_lock(stacks->profile, ptop_buffer_text(name), kind, key->address, out, err);
}

static bool find_lock(struct ptop_lock_stacks *stacks, const struct lock_key *key,
                      ptop_location_id *out, struct ptop_error *err) {
    struct ptop_probe probe = {ptop_hash_bytes(key, sizeof *key), 0};
    for (uint32_t row; ptop_index_next(&stacks->met_index, &probe, &row);) {
        *out = stacks->met.at[row].location;
        if (memcmp(&stacks->met.at[row].key, key, sizeof *key) == 0)
            return true;
    }
    if (stacks->met.len == MOST_CACHED_LOCKS) {
        stacks->met.len = 0;
        ptop_index_clear(&stacks->met_index);
    }
    return name_lock(stacks, key, out, err) &&
           PTOP_PUSH(&stacks->met, err, (struct ptop_met_lock){*key, *out}) &&
           ptop_index_add(&stacks->met_index, probe.hash, stacks->met.len - 1, err);
}

/* The innermost calls are the add-on's own. */
static ptop_stack_id leave_add_on(const struct ptop_profile *profile, ptop_stack_id stack) {
    const struct ptop_stacks *rows = &profile->stacks;
    const ptop_library_id add_on = profile->locations.at[rows->location[stack.i].i].library;
    while (add_on.i && stack.i &&
           profile->locations.at[rows->location[stack.i].i].library.i == add_on.i)
        stack = rows->parent[stack.i];
    return stack;
}

bool ptop_lock_stack(struct ptop_lock_stacks *stacks, struct ptop_image image,
                     const struct ptop_lock_record *record, ptop_stack_id *out,
                     struct ptop_error *err) {
    const struct ptop_sample_record *sample = (const void *)(record + 1);
    const size_t room = record->record.size - sizeof *record;
    struct ptop_unwound unwound = {0};
    struct ptop_stack_sample decoded;
    TRY(room < sizeof *sample || sample->record.size != room ||
        !ptop_decode_sample(&sample->record, &decoded) ||
        ptop_unwind_sample(stacks->unwinder, image, sample->time, &decoded, &unwound, err));
    *out = unwound.stack;
    if (out->i == 0)
        return true;
    const struct lock_key key = {record->lock, sample->period, image.number,
                                 ptop_call_is_on_mutex(record->call)};
    ptop_location_id *call = &stacks->calls[record->call], lock;
    struct ptop_profile *profile = stacks->profile;
    return (call->i || intern_call(stacks, record, call, err)) &&
           find_lock(stacks, &key, &lock, err) &&
           ptop_intern_stack(profile, leave_add_on(profile, *out), *call, out, err) &&
           ptop_intern_stack(profile, *out, lock, out, err);
}

void ptop_lock_stacks_free(struct ptop_lock_stacks *stacks) {
    free(stacks->met.at);
    ptop_index_free(&stacks->met_index);
    ptop_buffer_free(&stacks->name);
}
