#include "importers/symbols/debuginfod.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/array.h"
#include "core/base/clock.h"
#include "importers/io/shared_library.h"

enum { USUAL_TIMEOUT_S = 10 };

struct download {
    struct ptop_debuginfod *servers;
    int64_t timeout_ms, last_arrival_ms;
    long received;
};

/* The one in progress, for the library's callback. */
static _Thread_local struct download download;

/* The library would wait for minutes, and then try twice more, so the time-out is kept here.
 * Until a server answers, `done` counts the library's own steps and not bytes. */
static int should_stop(void *client, long done, long total) {
    struct ptop_debuginfod *servers = download.servers;
    if (servers->answering_url(client) && done > download.received) {
        download.received = done;
        download.last_arrival_ms = ptop_clock_ms();
    }
    if (!ptop_load_progress_report(servers->progress, (uint64_t)download.received,
                                   (uint64_t)PTOP_MAX(total, 0), &(struct ptop_error){0}))
        servers->state = PTOP_DEBUGINFOD_CANCELLED;
    else if (ptop_clock_ms() - download.last_arrival_ms >= download.timeout_ms)
        servers->state = PTOP_DEBUGINFOD_TIMED_OUT;
    return servers->state != PTOP_DEBUGINFOD_ONLINE;
}

static void load_client(struct ptop_debuginfod *servers) {
    servers->was_loaded = true;
    /* It is never unloaded, since it shares libcurl's global state with us. */
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);
    void *(*begin)(void);
    void (*set_callback)(void *client, int (*callback)(void *, long, long));
    if (library && ptop_bind_function(library, "debuginfod_begin", &begin) &&
        ptop_bind_function(library, "debuginfod_find_debuginfo", &servers->find) &&
        ptop_bind_function(library, "debuginfod_end", &servers->end) &&
        ptop_bind_function(library, "debuginfod_get_url", &servers->answering_url) &&
        ptop_bind_function(library, "debuginfod_set_progressfn", &set_callback) &&
        (servers->client = begin()))
        set_callback(servers->client, should_stop);
}

/* "" when it is not set. */
static const char *setting(const char *variable) {
    const char *value = getenv(variable);
    return value ? value : "";
}

/* Where the library keeps the file. The library cannot be told to look there and nowhere else. */
static void find_in_cache(const struct ptop_build_id *id, char path[static PATH_MAX]) {
    const char *base = setting("DEBUGINFOD_CACHE_PATH"), *folder = "";
    if (!*base) {
        base = setting("XDG_CACHE_HOME");
        folder = "/debuginfod_client";
    }
    if (!*base) {
        base = setting("HOME");
        folder = "/.cache/debuginfod_client";
    }
    if (snprintf(path, PATH_MAX, "%s%s/%s/debuginfo", base, folder, ptop_build_id_format(id).at) >=
        PATH_MAX)
        *path = '\0';
}

static bool ask_servers(struct ptop_debuginfod *servers, const struct ptop_build_id *id,
                        struct ptop_elf *out) {
    const long seconds = strtol(setting("DEBUGINFOD_TIMEOUT"), NULL, 10);
    download = (struct download){
        .servers = servers,
        .timeout_ms = (int64_t)1000 * (seconds > 0 ? PTOP_MIN(seconds, INT_MAX) : USUAL_TIMEOUT_S),
        .last_arrival_ms = ptop_clock_ms()};
    char *path = NULL;
    const int descriptor = servers->find(servers->client, id->bytes, id->len, &path);
    if (descriptor == -ETIME)
        servers->state = PTOP_DEBUGINFOD_TIMED_OUT;
    if (descriptor < 0)
        return false;
    close(descriptor);
    const bool is_open = ptop_elf_open(path, id, out);
    free(path);
    return is_open;
}

bool ptop_debuginfod_fetch(struct ptop_debuginfod *servers, const struct ptop_build_id *id,
                           struct ptop_elf *out) {
    if (!id->len || id->is_breakpad ||
        !ptop_text_trim(ptop_text_of(setting("DEBUGINFOD_URLS"))).len)
        return false;
    char cached[PATH_MAX];
    find_in_cache(id, cached);
    if (ptop_elf_open(cached, id, out))
        return true;
    if (servers->state != PTOP_DEBUGINFOD_ONLINE)
        return false;
    if (!servers->was_loaded)
        load_client(servers);
    if (servers->client && ask_servers(servers, id, out))
        return true;
    /* Older libraries mark a stopped download as "not found" with an empty file, and would not ask
     * again for ten minutes. */
    struct stat status;
    if (servers->state != PTOP_DEBUGINFOD_ONLINE && stat(cached, &status) == 0 && !status.st_size)
        unlink(cached);
    return false;
}

void ptop_debuginfod_free(struct ptop_debuginfod *servers) {
    if (servers->client)
        servers->end(servers->client);
    *servers = (struct ptop_debuginfod){0};
}
