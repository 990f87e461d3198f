#include "record/target/preload/environment.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/target/preload/host.h"

static const char separators[] = " :";
/* This one, and then the add-ons that are loaded. */
static char libraries[1 + PTOP_ADDON_COUNT][PATH_MAX];
static size_t library_count;
static uid_t library_owners[1 + PTOP_ADDON_COUNT];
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

static uid_t owner_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_uid : (uid_t)-1;
}

static bool add_library(const void *address) {
    char *path = libraries[library_count];
    Dl_info library;
    if (!address || !dladdr(address, &library) || strlen(library.dli_fname) >= PATH_MAX)
        return false;
    /* A relative path would fail, loudly, in each child that runs in another directory. */
    if (library.dli_fname[0] == '/' || !realpath(library.dli_fname, path) ||
        strpbrk(path, separators))
        memcpy(path, library.dli_fname, strlen(library.dli_fname) + 1);
    library_owners[library_count++] = owner_of(path);
    return true;
}

bool environment_find_libraries(void) {
    if (!add_library(libraries))
        return false;
    for (enum ptop_addon addon = 0; addon < PTOP_ADDON_COUNT; addon++)
        add_library(host_find_addon(addon));
    return true;
}

void environment_keep_address(const char *address) {
    char *value = stpcpy(collector_entry, PTOP_COLLECTOR_VARIABLE "=");
    memcpy(value, address, strnlen(address, PTOP_ADDRESS_BYTES));
}

const char *environment_library(void) {
    return libraries[0];
}

const char *environment_address(void) {
    return collector_entry + sizeof PTOP_COLLECTOR_VARIABLE;
}

/* A process may outlive a folder in /tmp, and another user may then put files at the same paths. */
bool environment_libraries_are_readable(void) {
    for (size_t i = 0; i < library_count; i++)
        if (strchr(libraries[i], '/') &&
            (access(libraries[i], R_OK) != 0 || owner_of(libraries[i]) != library_owners[i]))
            return false;
    return true;
}

static const char *base_name(const char *path, size_t length) {
    const char *slash = memrchr(path, '/', length);
    return slash ? slash + 1 : path;
}

/* Where a list of preloads names the library, in whatever directory; else the list's end. */
static const char *find_entry(const char *list, const char *library) {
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
    for (size_t i = 0; i < library_count; i++)
        if (!*find_entry(preloads_of(variables), libraries[i]))
            return false;
    return environment_find(variables, PTOP_COLLECTOR_VARIABLE);
}

/* The two variables, and the NULL. */
enum { ADDED_POINTERS = 3 };

size_t environment_mended_bytes(char *const *variables) {
    size_t bytes = (environment_count(variables) + ADDED_POINTERS) * sizeof(char *) +
                   sizeof PRELOAD_VARIABLE "=" + strlen(preloads_of(variables));
    for (size_t i = 0; i < library_count; i++)
        bytes += 1 + strlen(libraries[i]);
    return bytes;
}

/* In the place of its entry, or at the end. */
static void put_in_list(char *list, const char *library) {
    char *entry = list + (find_entry(list, library) - list);
    if (entry != list && !*entry) {
        *entry++ = ':';
        *entry = '\0';
    }
    const char *rest = entry + strcspn(entry, separators);
    const size_t length = strlen(library);
    memmove(entry + length, rest, strlen(rest) + 1);
    memmove(entry, library, length);
}

char **environment_mend(char *const *variables, void *memory) {
    const size_t count = environment_count(variables);
    char **mended = memory, **next = mended,
         *preload_entry = (char *)(mended + count + ADDED_POINTERS);
    char *list = stpcpy(preload_entry, PRELOAD_VARIABLE "=");
    stpcpy(list, preloads_of(variables));
    for (size_t i = 0; i < library_count; i++)
        put_in_list(list, libraries[i]);

    for (size_t i = 0; i < count; i++)
        if (!environment_value(variables[i], PRELOAD_VARIABLE))
            *next++ = variables[i];
    *next++ = preload_entry;
    if (!environment_find(variables, PTOP_COLLECTOR_VARIABLE))
        *next++ = collector_entry;
    *next = NULL;
    return mended;
}

/* By name, so that it holds for a process that never joined, and for an inner recording's. */
static bool is_ptop_library(const char *entry, size_t length) {
    static const char prefix[] = "libptop-";
    const char *name = base_name(entry, length);
    return memmem(name, (size_t)(entry + length - name), prefix, sizeof prefix - 1) != NULL;
}

bool environment_has_libraries(char *const *variables) {
    for (const char *list = preloads_of(variables); *(list += strspn(list, separators));
         list += strcspn(list, separators))
        if (is_ptop_library(list, strcspn(list, separators)))
            return true;
    return false;
}

/* In place. */
static void strip_list(char *list) {
    char *const end = list + strlen(list), *kept = list;
    for (const char *entry = list; *(entry += strspn(entry, separators));) {
        const size_t length = strcspn(entry, separators);
        if (!is_ptop_library(entry, length)) {
            if (kept != list)
                *kept++ = ':';
            kept = (char *)memmove(kept, entry, length) + length;
        }
        entry += length;
    }
    memset(kept, 0, (size_t)(end - kept));
}

char **environment_strip(char *const *variables, void *memory) {
    const size_t count = environment_count(variables);
    char **stripped = memory, **next = stripped,
         *preload_entry = (char *)(stripped + count + ADDED_POINTERS);
    char *list = stpcpy(preload_entry, PRELOAD_VARIABLE "=");
    stpcpy(list, preloads_of(variables));
    strip_list(list);
    for (size_t i = 0; i < count; i++)
        if (!environment_value(variables[i], PRELOAD_VARIABLE))
            *next++ = variables[i];
    if (*list)
        *next++ = preload_entry;
    *next = NULL;
    return stripped;
}

/* The string is changed where it lies, since a runtime may have kept the first list of variables.
 */
void environment_withdraw(void) {
    if (environment_has_libraries(environ))
        strip_list((char *)preloads_of(environ));
}

void environment_publish(void) {
    void *memory = mmap(NULL, environment_mended_bytes(environ), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        environ = environment_mend(environ, memory);
}
