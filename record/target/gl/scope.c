#include "record/target/gl/scope.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#include "record/target/gl/relays.h"
#include "record/target/preload/machine.h"

/* Every glibc for the processor has this version. */
static dlsym_function *libc_dlsym(void) {
    static void *_Atomic found;
    if (!found)
        found = dlvsym(RTLD_NEXT, "dlsym", MACHINE_OLDEST_GLIBC);
    return POINTER_AS(dlsym_function, found);
}

dlsym_function *next_dlsym(void) {
    static void *_Atomic found;
    if (!found)
        found = libc_dlsym()(RTLD_NEXT, "dlsym");
    return POINTER_AS(dlsym_function, found);
}

/* Asks for the object that holds `address` or, without one, for the one after `skipped` others. */
struct search {
    uintptr_t address;
    size_t skipped;
    char *path; /* PATH_MAX bytes, or NULL */
    uintptr_t base;
    uint64_t unloads;
};

static bool holds(const struct dl_phdr_info *object, uintptr_t address) {
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

/* The path is copied, since to open it from here would take the loader's locks out of order. */
static int visit(struct dl_phdr_info *object, size_t size, void *untyped_search) {
    (void)size;
    struct search *search = untyped_search;
    search->unloads = object->dlpi_subs;
    if (search->address ? !holds(object, search->address) : search->skipped-- != 0)
        return false;
    search->base = object->dlpi_addr;
    if (search->path)
        *(char *)mempcpy(search->path, object->dlpi_name,
                         strnlen(object->dlpi_name, PATH_MAX - 1)) = '\0';
    return true;
}

/* False if there is no such object. The program has no path, and its scope is the global one. */
static bool look_in(struct search search, const char *name, void **out) {
    char path[PATH_MAX];
    search.path = path;
    if (!dl_iterate_phdr(visit, &search))
        return false;
    void *object = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (object) {
        *out = libc_dlsym()(object, name);
        dlclose(object);
    }
    return true;
}

void *find_near(const void *caller, const char *name) {
    void *found = NULL;
    look_in((struct search){.address = (uintptr_t)caller}, name, &found);
    return found;
}

static void *find_anew(const void *caller, const char *name) {
    void *found = libc_dlsym()(RTLD_NEXT, name);
    if (!found)
        found = find_near(caller, name);
    /* After a tail call, the return address is in some other object than the one that called. */
    for (size_t i = 0; !found && look_in((struct search){.skipped = i}, name, &found);)
        i++;
    dlerror();
    return found;
}

void *bind_for(const void *caller, const char *name, struct binding *last) {
    struct search search = {.address = (uintptr_t)caller};
    dl_iterate_phdr(visit, &search);
    if (!last->function || last->caller_base != search.base || last->unloads != search.unloads) {
        const int saved_errno = errno;
        *last = (struct binding){find_anew(caller, name), search.base, search.unloads};
        errno = saved_errno;
    }
    return last->function;
}
