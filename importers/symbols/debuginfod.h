/* importers/symbols/debuginfod.h: debug files from the servers that DEBUGINFOD_URLS names. */
#ifndef PTOP_IMPORTERS_SYMBOLS_DEBUGINFOD_H
#define PTOP_IMPORTERS_SYMBOLS_DEBUGINFOD_H

#include "importers/io/load_progress.h"
#include "importers/symbols/elf/elf_file.h"

/* The servers are asked only in the state ONLINE. */
enum ptop_debuginfod_state {
    PTOP_DEBUGINFOD_OFFLINE,
    PTOP_DEBUGINFOD_ONLINE,
    PTOP_DEBUGINFOD_TIMED_OUT,
    PTOP_DEBUGINFOD_CANCELLED,
};

/* A zeroed one is ready, and offline. The client library is optional, and is loaded on first use.
 */
struct ptop_debuginfod {
    enum ptop_debuginfod_state state;
    struct ptop_load_progress progress; /* of each download */

    bool was_loaded;
    void *client;
    int (*find)(void *client, const unsigned char *id, int id_len, char **path);
    void (*end)(void *client);
    const char *(*answering_url)(void *client);
};

/* Takes a file that was downloaded earlier, in any state, or else waits for the download. False
 * when the variable is not set, or the file could not be had. */
bool ptop_debuginfod_fetch(struct ptop_debuginfod *servers, const struct ptop_build_id *id,
                           struct ptop_elf *out);
void ptop_debuginfod_free(struct ptop_debuginfod *servers);

#endif
