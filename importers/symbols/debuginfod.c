#include "importers/symbols/debuginfod.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

/* ISO C has no cast from dlsym's result to a function pointer. */
static bool bind_function(void *library, const char *name, void *function_pointer) {
    void *symbol = dlsym(library, name);
    memcpy(function_pointer, &symbol, sizeof symbol);
    return symbol != NULL;
}

static void load_client(struct ptop_debuginfod *servers) {
    servers->was_loaded = true;
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (!urls || !ptop_text_trim(ptop_text_of(urls)).len)
        return;
    /* It is never unloaded, since it shares libcurl's global state with us. */
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);
    void *(*begin)(void);
    if (library && bind_function(library, "debuginfod_begin", &begin) &&
        bind_function(library, "debuginfod_find_debuginfo", &servers->find) &&
        bind_function(library, "debuginfod_end", &servers->end))
        servers->client = begin();
}

bool ptop_debuginfod_fetch(struct ptop_debuginfod *servers, const struct ptop_build_id *id,
                           struct ptop_elf *out) {
    if (!id->len || id->is_breakpad)
        return false;
    if (!servers->was_loaded)
        load_client(servers);
    char *path = NULL;
    const int descriptor =
        servers->client ? servers->find(servers->client, id->bytes, id->len, &path) : -1;
    if (descriptor < 0)
        return false;
    close(descriptor);
    const bool is_open = ptop_elf_open(path, id, out);
    free(path);
    return is_open;
}

void ptop_debuginfod_free(struct ptop_debuginfod *servers) {
    if (servers->client)
        servers->end(servers->client);
    *servers = (struct ptop_debuginfod){0};
}
