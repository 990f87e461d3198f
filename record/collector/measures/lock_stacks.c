#include "record/collector/measures/lock_stacks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/path.h"
#include "core/events/lock_sites.h"
#include "core/model/builder.h"
#include "core/model/lock_model.h"
#include "importers/symbols/origin.h"
#include "record/collector/samplers/preload/decode.h"

/* A program can make locks without end, and each is a location of the profile. */
enum { MOST_NAMELESS_LOCKS = 10000, MOST_CACHED_LOCKS = 1 << 16 };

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

static bool push_call(struct ptop_lock_stacks *stacks, enum ptop_lock_call call, bool is_hold,
                      ptop_stack_id *stack, struct ptop_error *err) {
    static const char *const names[PTOP_LOCK_CALL_COUNT] = {PTOP_LOCK_CALLS(AS_NAME) "futex"};
    struct ptop_profile *profile = stacks->profile;
    ptop_location_id *known = is_hold ? &stacks->holding_calls[call] : &stacks->waiting_calls[call];
    struct ptop_function function = {0};
    struct ptop_location location = {.category = is_hold ? stacks->holding : stacks->waiting};
    TRY(known->i || (ptop_intern_string(profile, ptop_text_of(names[call]), &function.name, err) &&
                     ptop_intern_function(profile, &function, &location.function, err) &&
                     ptop_intern_location(profile, &location, known, err)));
    return ptop_intern_stack(profile, *stack, *known, stack, err);
}

static uint64_t place_of(uint32_t image, uint64_t address) {
    return ptop_hash_bytes(&image, sizeof image) * UINT64_C(0x9e3779b97f4a7c15) ^ address;
}

/* As in "lock in submit at pool.c:42". */
static bool append_site(const struct ptop_profile *profile, ptop_stack_id call,
                        struct ptop_buffer *name, struct ptop_error *err) {
    const ptop_stack_id site = ptop_lock_site(profile, call);
    if (!site.i)
        return ptop_buffer_printf(name, err, PTOP_NAMELESS_LOCK "[unknown]");
    const struct ptop_location *place = &profile->locations.at[profile->stacks.location[site.i].i];
    const char *path = ptop_string(profile, profile->functions.at[place->function.i].file);
    return ptop_buffer_printf(name, err, PTOP_NAMELESS_LOCK "%s",
                              ptop_function_name(profile, place->function)) &&
           (!*path || !place->line ||
            ptop_buffer_printf(name, err, " at %s:%" PRIu32, ptop_base_name(path), place->line));
}

/* A lock without a symbol keeps the name of the first call that is seen on it. */
static bool name_lock(struct ptop_lock_stacks *stacks, const struct lock_key *key,
                      ptop_stack_id call, ptop_location_id *out, struct ptop_error *err) {
    struct ptop_buffer *name = &stacks->name;
    const char *kind = key->is_mutex ? "mutex" : "rwlock";
    if (name->len)
        return intern_lock(stacks->profile, ptop_buffer_text(name), kind, key->address, out, err);
    const uint64_t place = place_of(key->image, key->address + key->is_mutex);
    if ((out->i = ptop_map_get(&stacks->nameless, place)))
        return true;
    const bool has_room = stacks->nameless_count < MOST_NAMELESS_LOCKS;
    TRY(append_site(stacks->profile, call, name, err) &&
        intern_lock(stacks->profile, ptop_buffer_text(name), kind, has_room ? key->address : 0, out,
                    err));
    if (!has_room)
        return true;
    uint32_t *slot = ptop_map_slot(&stacks->nameless, place, err);
    TRY(slot);
    *slot = out->i;
    stacks->nameless_count++;
    return true;
}

static ptop_location_id find_lock(const struct ptop_lock_stacks *stacks,
                                  const struct lock_key *key) {
    struct ptop_probe probe = {ptop_hash_bytes(key, sizeof *key), 0};
    for (uint32_t row; ptop_index_next(&stacks->met_index, &probe, &row);)
        if (memcmp(&stacks->met.at[row].key, key, sizeof *key) == 0)
            return stacks->met.at[row].location;
    return (ptop_location_id){0};
}

static bool cache_lock(struct ptop_lock_stacks *stacks, struct ptop_met_lock lock,
                       struct ptop_error *err) {
    if (stacks->met.len == MOST_CACHED_LOCKS) {
        stacks->met.len = 0;
        ptop_index_clear(&stacks->met_index);
    }
    return PTOP_PUSH(&stacks->met, err, lock) &&
           ptop_index_add(&stacks->met_index, ptop_hash_bytes(&lock.key, sizeof lock.key),
                          stacks->met.len - 1, err);
}

/* What a futex is to Rust's standard library. */
enum futex_use {
    NO_LOCK,
    OF_MUTEX,
    OF_READERS,
    OF_WRITERS, /* the second word of the RwLock, whose first is that of the readers */
};

static enum futex_use use_on_stack(const struct ptop_profile *profile, ptop_stack_id stack) {
    enum { MOST_CALLS = 4 };
    static const struct {
        const char *type, *function;
        enum futex_use use;
    } signs[] = {{"Mutex", "lock_contended", OF_MUTEX},
                 {"Mutex", "::wake", OF_MUTEX},
                 {"RwLock", "read_contended", OF_READERS},
                 {"RwLock", "write_contended", OF_WRITERS}};
    for (int i = 0; stack.i && i < MOST_CALLS; i++, stack = profile->stacks.parent[stack.i]) {
        const char *name = ptop_function_name(profile, ptop_stack_function(profile, stack));
        if (strstr(name, "Condvar"))
            return NO_LOCK;
        for (size_t sign = 0; sign < PTOP_COUNT(signs); sign++)
            if (strstr(name, signs[sign].type) && strstr(name, signs[sign].function))
                return signs[sign].use;
    }
    return NO_LOCK;
}

/* The stack of a wake-up may not tell, so that goes by the waits on the same word. */
static bool judge_futex(struct ptop_lock_stacks *stacks, uint32_t image,
                        const struct ptop_lock_record *record, ptop_stack_id stack,
                        enum futex_use *out, struct ptop_error *err) {
    const uint64_t place = place_of(image, record->lock);
    *out = use_on_stack(stacks->profile, stack);
    if (record->event == PTOP_LOCK_HELD) {
        *out = *out ? *out : (enum futex_use)ptop_map_get(&stacks->futexes, place);
        return true;
    }
    if (*out == NO_LOCK) {
        ptop_map_remove(&stacks->futexes, place);
        return true;
    }
    if (stacks->futexes.len >= MOST_CACHED_LOCKS)
        ptop_map_free(&stacks->futexes);
    uint32_t *slot = ptop_map_slot(&stacks->futexes, place, err);
    TRY(slot);
    *slot = *out;
    return true;
}

static bool is_inlined(const struct ptop_profile *profile, ptop_stack_id stack) {
    return profile->locations.at[profile->stacks.location[stack.i].i].flags & PTOP_LOCATION_INLINED;
}

/* Puts the calls from `above` down to `stack` under *onto. */
static bool graft(struct ptop_profile *profile, ptop_stack_id stack, ptop_stack_id above,
                  ptop_stack_id *onto, struct ptop_error *err) {
    uint32_t count = 0;
    for (ptop_stack_id at = stack; at.i != above.i; at = profile->stacks.parent[at.i])
        count++;
    while (count-- > 0) {
        ptop_stack_id at = stack;
        for (uint32_t i = 0; i < count; i++)
            at = profile->stacks.parent[at.i];
        TRY(ptop_intern_stack(profile, *onto, profile->stacks.location[at.i], onto, err));
    }
    return true;
}

/* Only the registers are from when the lock was taken, and the stack's bytes are from its release.
 * So the function is certain, but its caller counts only if the release has that caller too.
 * *out is none where the stack of the release says more. */
static bool unwind_taking(struct ptop_lock_stacks *stacks, struct ptop_image image,
                          const struct ptop_lock_record *record, struct ptop_stack_sample sample,
                          ptop_stack_id released, ptop_stack_id *out, struct ptop_error *err) {
    struct ptop_profile *profile = stacks->profile;
    const bool has_script = sample.python != NULL;
    const uint64_t released_sp = ptop_unwinder_sp_at(stacks->unwinder, 0);
    const uint64_t registers[PTOP_REGISTER_COUNT] = {[PTOP_REGISTER_FP] = record->taking.fp,
                                                     [PTOP_REGISTER_SP] = record->taking.sp,
                                                     [PTOP_REGISTER_PC] = record->taking.pc - 1};
    sample.registers = registers;
    sample.lost_registers = ~(UINT64_C(1) << PTOP_REGISTER_FP | UINT64_C(1) << PTOP_REGISTER_SP |
                              UINT64_C(1) << PTOP_REGISTER_PC);
    sample.python = NULL;
    struct ptop_unwound taken;
    *out = (ptop_stack_id){0};
    TRY(ptop_unwind_sample(stacks->unwinder, image, record->end, &sample, &taken, err));
    ptop_stack_id function = taken.stack;
    while (function.i && is_inlined(profile, function))
        function = profile->stacks.parent[function.i];
    if (!function.i || ptop_is_lock_layer(profile, function))
        return true;
    const ptop_stack_id caller = profile->stacks.parent[function.i];
    for (ptop_stack_id at = released; at.i; at = profile->stacks.parent[at.i])
        if (at.i == caller.i ||
            (!out->i && profile->stacks.location[at.i].i == profile->stacks.location[caller.i].i))
            *out = at;
    /* An unlock in a tail call reuses the function's frame, which with a link register held its
     * return address. But the unlock then has the same caller. */
    if (PTOP_OWN_MACHINE->link && released_sp == ptop_unwinder_sp_at(stacks->unwinder, 1))
        *out = released;
    if (!out->i && has_script)
        return true;
    return (out->i ||
            ptop_push_name(profile, PTOP_INCOMPLETE_STACK, PTOP_ORIGIN_OTHER, out, err)) &&
           graft(profile, taken.stack, caller, out, err);
}

/* The stack of a sound record, and the sample that it is from. */
static bool finish_stack(struct ptop_lock_stacks *stacks, struct ptop_image image,
                         const struct ptop_lock_record *record,
                         const struct ptop_stack_sample *sample, struct lock_key key,
                         ptop_stack_id *stack, struct ptop_error *err) {
    const bool is_hold = record->event == PTOP_LOCK_HELD;
    ptop_location_id lock = find_lock(stacks, &key);
    ptop_stack_id taken = {0};
    stacks->name.len = 0;
    TRY(lock.i || ptop_unwinder_name_variable(stacks->unwinder, key.address, &stacks->name, err));
    TRY(!is_hold || !record->taking.pc ||
        unwind_taking(stacks, image, record, *sample, *stack, &taken, err));
    if (taken.i)
        *stack = taken;
    TRY(push_call(stacks, taken.i ? record->taking_call : record->call, is_hold, stack, err));
    TRY(lock.i || (name_lock(stacks, &key, *stack, &lock, err) &&
                   cache_lock(stacks, (struct ptop_met_lock){key, lock}, err)));
    return ptop_intern_stack(stacks->profile, *stack, lock, stack, err);
}

bool ptop_lock_stack(struct ptop_lock_stacks *stacks, struct ptop_image image,
                     const struct ptop_lock_record *record, struct ptop_lock_stack *out,
                     struct ptop_error *err) {
    const struct ptop_sample_record *sample = (const void *)(record + 1);
    const size_t room = record->record.size - sizeof *record;
    struct ptop_stack_sample decoded;
    *out = (struct ptop_lock_stack){.verdict = PTOP_LOCK_DAMAGED};
    if (room < sizeof *sample || sample->record.size != room ||
        !ptop_decode_sample(&sample->record, &decoded))
        return true;
    TRY(ptop_unwind_caller(stacks->unwinder, image, sample->time, &decoded, &out->stack, err));
    struct lock_key key = {record->lock, sample->period, image.number,
                           ptop_call_is_on_mutex(record->call)};
    if (record->call == PTOP_CALL_futex) {
        enum futex_use use;
        TRY(judge_futex(stacks, image.number, record, out->stack, &use, err));
        out->verdict = PTOP_LOCK_IS_NONE;
        if (use == NO_LOCK)
            return true;
        key.address -= use == OF_WRITERS ? sizeof(uint32_t) : 0;
        key.is_mutex = use == OF_MUTEX;
    }
    out->verdict = PTOP_LOCK_SOUND;
    return finish_stack(stacks, image, record, &decoded, key, &out->stack, err);
}

void ptop_lock_stacks_free(struct ptop_lock_stacks *stacks) {
    free(stacks->met.at);
    ptop_index_free(&stacks->met_index);
    ptop_map_free(&stacks->nameless);
    ptop_map_free(&stacks->futexes);
    ptop_buffer_free(&stacks->name);
}
