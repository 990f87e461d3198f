/* core/base/build.h: what the running program knows about its own build.
 * The facts are in objects that make generates and links into ptop alone. They are weak symbols,
 * so a new commit recompiles nothing else, and other programs link without them. */
#ifndef PTOP_CORE_BASE_BUILD_H
#define PTOP_CORE_BASE_BUILD_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* A file inside the portable program. A zero byte follows its contents. */
struct build_file {
    const char *name;
    const char *bytes;
    size_t size;
};

extern const char build_version_text[] __attribute__((weak));
/* Ends with a NULL name. */
extern const struct build_file build_files[] __attribute__((weak));

/* The release and the commit, as in "0.2.0 (8795f30abcde)". */
static inline const char *build_version(void) {
    return build_version_text ? build_version_text : PTOP_VERSION;
}

/* Whether this program is the single file that `make portable` builds. */
static inline bool build_is_portable(void) {
    return build_files != NULL;
}

/* NULL if the program does not carry that file. */
static inline const struct build_file *build_find_file(const char *name) {
    for (const struct build_file *file = build_files; file && file->name; file++)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}

#endif
