/* record/target/gl/scope.h: what the loader would have found for a caller, had this library not
 * come between them. These take the loader's locks, as the calls that they stand for do. */
#ifndef PTOP_RECORD_TARGET_GL_SCOPE_H
#define PTOP_RECORD_TARGET_GL_SCOPE_H

#include <stdint.h>

typedef void *dlsym_function(void *handle, const char *name);

/* libc's, or that of a library that was preloaded after this one. */
dlsym_function *next_dlsym(void);

/* Among the object that holds `caller` and what that depends on, even if opened with RTLD_LOCAL. */
void *find_near(const void *caller, const char *name);

/* Start zeroed, one for each name and thread. */
struct binding {
    void *function;
    uintptr_t caller_base;
    uint64_t unloads; /* it holds until any object is unloaded */
};

/* For a caller that was linked against `name`. NULL if no loaded object has it. */
void *bind_for(const void *caller, const char *name, struct binding *last);

#endif
