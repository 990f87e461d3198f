#include "record/preload/environment.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/protocol.h"

static const char separators[] = " :";
static char library[PATH_MAX];
static char collector_entry[sizeof PTOP_COLLECTOR_VARIABLE "=" + PTOP_ADDRESS_BYTES];

size_t environment_count(char *const *variables) {
    size_t count = 0;
    while (variables && variables[count])
        count++;
    return count;
}

const char *environment_value(const char *entry, const char *name) {
    const size_t length = strlen(name);
    return strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : NULL;
}

const char *environment_find(char *const *variables, const char *name) {
    const char *value = NULL;
    for (size_t i = 0; !value && variables && variables[i]; i++)
        value = environment_value(variables[i], name);
    return value;
}

bool environment_find_library(void) {
    Dl_info self;
    if (!dladdr(library, &self) || strlen(self.dli_fname) >= sizeof library)
        return false;
    /* A relative path would fail, loudly, in each child that runs in another directory. */
    if (self.dli_fname[0] == '/' || !realpath(self.dli_fname, library) ||
        strpbrk(library, separators))
        memcpy(library, self.dli_fname, strlen(self.dli_fname) + 1);
    return true;
}

void environment_keep_address(const char *address) {
    char *value = stpcpy(collector_entry, PTOP_COLLECTOR_VARIABLE "=");
    memcpy(value, address, strnlen(address, PTOP_ADDRESS_BYTES));
}

const char *environment_library(void) {
    return library;
}

static const char *base_name(const char *path, size_t length) {
    const char *slash = memrchr(path, '/', length);
    return slash ? slash + 1 : path;
}

/* Where a list of preloads names this library, in whatever directory; else the list's end. */
static const char *find_own_entry(const char *list) {
    const char *wanted = base_name(library, strlen(library));
    for (size_t length; *(list += strspn(list, separators)); list += length) {
        length = strcspn(list, separators);
        const char *name = base_name(list, length);
        if ((size_t)(list + length - name) == strlen(wanted) &&
            strncmp(name, wanted, strlen(wanted)) == 0)
            break;
    }
    return list;
}

static const char *preloads_of(char *const *variables) {
    const char *list = environment_find(variables, PRELOAD_VARIABLE);
    return list ? list : "";
}

bool environment_is_intact(char *const *variables) {
    return *find_own_entry(preloads_of(variables)) &&
           environment_find(variables, PTOP_COLLECTOR_VARIABLE);
}

/* The two variables, and the NULL. */
enum { ADDED_POINTERS = 3 };

size_t environment_mended_bytes(char *const *variables) {
    return (environment_count(variables) + ADDED_POINTERS) * sizeof(char *) +
           sizeof PRELOAD_VARIABLE "=:" + strlen(preloads_of(variables)) + strlen(library);
}

char **environment_mend(char *const *variables, void *memory) {
    const size_t count = environment_count(variables);
    char **mended = memory, **next = mended,
         *preload_entry = (char *)(mended + count + ADDED_POINTERS);
    const char *list = preloads_of(variables), *own = find_own_entry(list);
    char *end = mempcpy(stpcpy(preload_entry, PRELOAD_VARIABLE "="), list, (size_t)(own - list));
    if (own != list && !*own)
        *end++ = ':';
    stpcpy(stpcpy(end, library), own + strcspn(own, separators));

    for (size_t i = 0; i < count; i++)
        if (!environment_value(variables[i], PRELOAD_VARIABLE))
            *next++ = variables[i];
    *next++ = preload_entry;
    if (!environment_find(variables, PTOP_COLLECTOR_VARIABLE))
        *next++ = collector_entry;
    *next = NULL;
    return mended;
}

void environment_publish(void) {
    void *memory = mmap(NULL, environment_mended_bytes(environ), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        environ = environment_mend(environ, memory);
}
