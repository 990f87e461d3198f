/* importers/io/shared_library.h: taking functions from a library that was opened with dlopen. */
#ifndef PTOP_IMPORTERS_IO_SHARED_LIBRARY_H
#define PTOP_IMPORTERS_IO_SHARED_LIBRARY_H

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

/* False if the library lacks the function. ISO C has no cast from dlsym's result to a function
 * pointer, so the address is copied. */
static inline bool ptop_bind_function(void *library, const char *name, void *function_pointer) {
    void *symbol = dlsym(library, name);
    memcpy(function_pointer, &symbol, sizeof symbol);
    return symbol != NULL;
}

#endif
