#include "core/events/lock_sites.h"

#include "core/query/functions/library_rules.h"

static const char *name_at(const struct ptop_profile *profile, ptop_stack_id stack) {
    return stack.i ? ptop_function_name(profile, ptop_stack_function(profile, stack)) : "";
}

bool ptop_is_lock_layer(const struct ptop_profile *profile, ptop_stack_id stack) {
    const ptop_function_id id = ptop_stack_function(profile, stack);
    const struct ptop_function *function = &profile->functions.at[id.i];
    const struct ptop_text name = ptop_string_text(profile, function->name),
                           file = ptop_string_text(profile, function->file);
    /* A script may name the interpreter as its library. A name in brackets is no function's. */
    return name.at[0] == '[' ||
           (!(function->flags & PTOP_FUNCTION_JS) &&
            ptop_is_runtime_binary(ptop_function_library(profile, id))) ||
           ptop_is_library_file(file.at) || ptop_is_library_name(name, file, false);
}

ptop_stack_id ptop_lock_caller(const struct ptop_profile *profile, ptop_stack_id stack) {
    do
        stack = profile->stacks.parent[stack.i];
    while (stack.i && ptop_is_lock_layer(profile, stack));
    return stack;
}

ptop_stack_id ptop_lock_site(const struct ptop_profile *profile, ptop_stack_id call) {
    const ptop_stack_id caller = ptop_lock_caller(profile, call);
    return caller.i ? caller : profile->stacks.parent[call.i];
}

enum ptop_lock_access ptop_lock_access_of(const struct ptop_profile *profile, ptop_stack_id call) {
    const char *name = name_at(profile, call);
    if (strstr(name, "rdlock"))
        return PTOP_LOCK_TO_READ;
    if (strstr(name, "wrlock"))
        return PTOP_LOCK_TO_WRITE;
    if (strcmp(name, "futex") != 0)
        return PTOP_LOCK_WHOLE;
    while ((call = profile->stacks.parent[call.i]).i && ptop_is_lock_layer(profile, call)) {
        if (strstr(name_at(profile, call), "read_contended"))
            return PTOP_LOCK_TO_READ;
        if (strstr(name_at(profile, call), "write_contended"))
            return PTOP_LOCK_TO_WRITE;
    }
    return PTOP_LOCK_WHOLE;
}
