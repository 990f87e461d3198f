/* importers/symbols/debuginfod.h: debug files from the servers that DEBUGINFOD_URLS names. */
#ifndef PTOP_IMPORTERS_SYMBOLS_DEBUGINFOD_H
#define PTOP_IMPORTERS_SYMBOLS_DEBUGINFOD_H

#include "importers/symbols/elf_file.h"

/* A zeroed one is ready. The client library is optional, and is loaded on first use. */
struct ptop_debuginfod {
    bool was_loaded;
    void *client;
    int (*find)(void *client, const unsigned char *id, int id_len, char **path);
    void (*end)(void *client);
};

/* Waits for the download. False when the variable is not set, or no server has the file. */
bool ptop_debuginfod_fetch(struct ptop_debuginfod *servers, const struct ptop_build_id *id,
                           struct ptop_elf *out);
void ptop_debuginfod_free(struct ptop_debuginfod *servers);

#endif
