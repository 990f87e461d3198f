/* importers/symbols/origin.h: classifies native code by its library, for formats that have none of
 * their own. */
#ifndef PTOP_IMPORTERS_SYMBOLS_ORIGIN_H
#define PTOP_IMPORTERS_SYMBOLS_ORIGIN_H

#include "core/model/profile.h"

#define PTOP_UNKNOWN_FUNCTION "[unknown]"
/* Time that is known to have passed, but has no stack. */
#define PTOP_UNSAMPLED "[unsampled]"
/* The name of the one thread of a file that tells none apart. */
#define PTOP_ALL_THREADS "all threads"

enum ptop_origin {
    PTOP_ORIGIN_OTHER,
    PTOP_ORIGIN_PROGRAM,
    PTOP_ORIGIN_SYSTEM,
    PTOP_ORIGIN_KERNEL,
    PTOP_ORIGIN_JIT,
    PTOP_ORIGIN_IDLE,
    PTOP_ORIGIN_PYTHON,
    PTOP_ORIGIN_JAVASCRIPT,
    PTOP_ORIGIN_JAVA,
};

/* The flags of a function of that origin. They let --implementation tell it from native code. */
static inline uint32_t ptop_origin_flags(enum ptop_origin origin) {
    return origin >= PTOP_ORIGIN_PYTHON ? PTOP_FUNCTION_JS : 0;
}

enum ptop_path_kind {
    PTOP_PATH_IMPORTED, /* from another profiler, which also names the kernel and JIT code */
    PTOP_PATH_LOADED,   /* of a library that a process has loaded, and so neither of those */
};

/* Libraries that ship with a program count as part of it. */
enum ptop_origin ptop_origin_of(struct ptop_text path, enum ptop_path_kind kind);

bool ptop_intern_origin(struct ptop_profile *profile, enum ptop_origin origin,
                        ptop_category_id *out, struct ptop_error *err);

/* Extends *stack by a function that is no more than a name. */
bool ptop_push_name(struct ptop_profile *profile, const char *name, enum ptop_origin origin,
                    ptop_stack_id *stack, struct ptop_error *err);

/* A binary as a capture names it. Every id is "none" for an empty path. */
struct ptop_binary_ids {
    ptop_library_id library;
    ptop_resource_id resource;
    enum ptop_origin origin;
};

bool ptop_intern_binary(struct ptop_profile *profile, struct ptop_text path,
                        struct ptop_text build_id, struct ptop_binary_ids *out,
                        struct ptop_error *err);

/* As it is spelled, unless it is mangled. */
bool ptop_intern_symbol(struct ptop_profile *profile, struct ptop_text symbol, ptop_string_id *out,
                        struct ptop_error *err);

#endif
