#include "record/top/hot_function.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/path.h"
#include "importers/symbols/origin.h"
#include "importers/symbols/unnamed.h"
#include "record/collector/measures/cpu.h"

enum {
    HALF_LIFE = 500 * PTOP_NS_PER_MS,
    NEGLIGIBLE_WEIGHT = 100 * PTOP_NS_PER_US,
    SAMPLES_FOR_A_SHARE = 8,
};

/* Of one line of a function. */
struct ptop_recent_weight {
    ptop_function_id function;
    ptop_category_id category;
    uint32_t line;
    bool is_unsampled;
    double weight;
};

static bool starts_with_any(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

/* What every program calls, and so says little about this one. */
static bool is_runtime(const struct ptop_profile *profile, ptop_function_id function) {
    static const char *const libraries[] = {
        "libc.so",     "libc-2.",  "libm.so",  "libm-2.", "libmvec",    "libpthread",
        "libstdc++",   "libc++",   "libgcc_s", "ld-",     "linux-vdso", "libjemalloc",
        "libtcmalloc", "libptop-", "[",        NULL};
    static const char *const files[] = {"/usr/include/", "/usr/lib/gcc/", "/rustc/", NULL};
    static const char *const names[] = {
        "std::", "core::", "alloc::", "__gnu_cxx::", "runtime.", "__libc_", NULL};
    const char *name = ptop_function_name(profile, function);
    return starts_with_any(ptop_function_library(profile, function), libraries) ||
           starts_with_any(ptop_string(profile, profile->functions.at[function.i].file), files) ||
           starts_with_any(name, names) || strcmp(name, "_start") == 0 || strstr(name, "@plt");
}

static const struct ptop_location *location_of(const struct ptop_profile *profile,
                                               ptop_stack_id call) {
    return &profile->locations.at[profile->stacks.location[call.i].i];
}

static bool has_name(const struct ptop_profile *profile, ptop_stack_id call) {
    return ptop_function_name(profile, ptop_stack_function(profile, call))[0] != '[' &&
           !ptop_is_unnamed(profile, location_of(profile, call));
}

/* It is the program's own code. The runtime's function that called it would mislead. */
static bool is_unnamed_jit(const struct ptop_profile *profile, ptop_function_id function,
                           ptop_category_id category) {
    return strcmp(ptop_function_name(profile, function), PTOP_UNKNOWN_FUNCTION) == 0 &&
           strcmp(ptop_category_name(profile, category), "JIT") == 0;
}

ptop_stack_id ptop_telling_call(const struct ptop_profile *profile, ptop_stack_id stack) {
    ptop_stack_id own = {0}, callee = {0}, fallback = {0};
    for (ptop_stack_id call = stack; call.i != 0; call = profile->stacks.parent[call.i]) {
        const ptop_function_id function = ptop_stack_function(profile, call);
        const bool is_named = has_name(profile, call);
        if (is_named && (profile->functions.at[function.i].flags & PTOP_FUNCTION_JS))
            return call;
        if (own.i != 0)
            continue;
        if (is_runtime(profile, function))
            callee = is_named ? call : callee;
        else if (is_named || is_unnamed_jit(profile, function, profile->stacks.category[call.i]))
            own = call;
        else if (fallback.i == 0 && ptop_is_unnamed(profile, location_of(profile, call)))
            fallback = callee.i ? callee : call; /* "write" says more than an address */
    }
    return own.i ? own : fallback.i ? fallback : stack;
}

static void fade(struct ptop_recent_weights *recent, int64_t time) {
    const double factor = exp2((double)(recent->time - time) / HALF_LIFE);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < recent->entries.len; i++)
        if ((recent->entries.at[i].weight *= factor) >= NEGLIGIBLE_WEIGHT)
            recent->entries.at[kept++] = recent->entries.at[i];
    recent->entries.len = kept;
    recent->time = time;
}

bool ptop_recent_weights_add(struct ptop_recent_weights *recent, const struct ptop_profile *profile,
                             const struct ptop_sample *sample, struct ptop_error *err) {
    if (sample->stack.i == 0)
        return true;
    if (sample->time > recent->time)
        fade(recent, sample->time);
    const ptop_stack_id call = ptop_telling_call(profile, sample->stack);
    const struct ptop_location *location = location_of(profile, call);
    for (uint32_t i = 0; i < recent->entries.len; i++) {
        struct ptop_recent_weight *entry = &recent->entries.at[i];
        if (entry->function.i == location->function.i && entry->line == location->line) {
            entry->weight += sample->weight;
            return true;
        }
    }
    const bool is_unsampled =
        strcmp(ptop_function_name(profile, location->function), PTOP_UNSAMPLED) == 0;
    return PTOP_PUSH(&recent->entries, err,
                     (struct ptop_recent_weight){location->function,
                                                 profile->stacks.category[call.i], location->line,
                                                 is_unsampled, sample->weight});
}

static double weight_of(const struct ptop_recent_weights *recent, ptop_function_id function) {
    double sum = 0;
    for (uint32_t i = 0; i < recent->entries.len; i++)
        sum += recent->entries.at[i].function.i == function.i ? recent->entries.at[i].weight : 0;
    return sum;
}

bool ptop_recent_weights_hottest(const struct ptop_recent_weights *recent,
                                 const struct ptop_profile *profile, int64_t period,
                                 struct ptop_hot_function *out) {
    const struct ptop_recent_weight *best = NULL;
    double most = 0, total = 0;
    for (uint32_t i = 0; i < recent->entries.len; i++) {
        const struct ptop_recent_weight *entry = &recent->entries.at[i];
        const double weight = weight_of(recent, entry->function);
        total += entry->weight;
        if (best && entry->is_unsampled)
            continue;
        if (!best || best->is_unsampled || weight > most ||
            (weight == most && entry->weight > best->weight)) {
            best = entry;
            most = weight;
        }
    }
    TRY(best);
    const char *file = ptop_string(profile, profile->functions.at[best->function.i].file);
    *out = (struct ptop_hot_function){
        .line = *file ? best->line : 0,
        .color = profile->categories.at[best->category.i].color,
        .share = total >= SAMPLES_FOR_A_SHARE * (double)period ? most / total : 0,
        .time = recent->time};
    snprintf(out->name, sizeof out->name, "%s",
             is_unnamed_jit(profile, best->function, best->category)
                 ? "[unnamed JIT code]"
                 : ptop_function_name(profile, best->function));
    snprintf(out->place, sizeof out->place, "%s",
             *file ? ptop_base_name(file) : ptop_function_library(profile, best->function));
    return true;
}

bool ptop_recent_weights_lack_samples(const struct ptop_recent_weights *recent) {
    double unsampled = 0, total = 0;
    for (uint32_t i = 0; i < recent->entries.len; i++) {
        total += recent->entries.at[i].weight;
        unsampled += recent->entries.at[i].is_unsampled ? recent->entries.at[i].weight : 0;
    }
    return unsampled > total / 3;
}

void ptop_recent_weights_free(struct ptop_recent_weights *recent) {
    free(recent->entries.at);
}
