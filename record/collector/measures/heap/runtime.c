#include "record/collector/measures/heap/runtime.h"

#include <string.h>

/* Before glibc 2.34 the files have names such as ld-2.28.so and libc-2.28.so. */
#define LOADER "ld-"

/* Prefixes. Only exported functions are named, since a system may have no debug data. */
static const struct keeper {
    const char *library;  /* that called the allocator */
    const char *function; /* among that library's innermost calls; NULL for its constructor */
} keepers[] = {
    {LOADER, "_dl_allocate_tls"},       /* cached with the stack of a thread that has ended */
    {LOADER, "__tls_get_addr"},         /* the same */
    {"libc.so", "_IO_file_doallocate"}, /* a stream's buffer; one left open still leaks its FILE */
    {"libc-2.", "_IO_file_doallocate"}, /* the same */
    {"libstdc++.so", NULL},             /* the reserve for throwing without memory */
};

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_in(const struct ptop_profile *profile, ptop_stack_id stack, const char *library) {
    return stack.i != 0 &&
           starts_with(ptop_function_library(profile, ptop_stack_function(profile, stack)),
                       library);
}

static bool keeps(const struct ptop_profile *profile, ptop_stack_id stack,
                  const struct keeper *keeper) {
    if (!is_in(profile, stack, keeper->library))
        return false;
    for (; is_in(profile, stack, keeper->library); stack = profile->stacks.parent[stack.i])
        if (keeper->function &&
            starts_with(ptop_function_name(profile, ptop_stack_function(profile, stack)),
                        keeper->function))
            return true;
    return !keeper->function && is_in(profile, stack, LOADER);
}

bool ptop_runtime_keeps(const struct ptop_profile *profile, ptop_stack_id allocation) {
    for (size_t i = 0; i < PTOP_COUNT(keepers); i++)
        if (keeps(profile, allocation, &keepers[i]))
            return true;
    return false;
}
