/* tests/support/probed.h: compiling small programs that tell their own addresses.
 * All that these functions return is freed, and their folders removed, by fixture_teardown. */
#ifndef PTOP_TESTS_SUPPORT_PROBED_H
#define PTOP_TESTS_SUPPORT_PROBED_H

#include "importers/symbols/symbols.h"
#include "tests/support/process.h"

struct probed {
    const char *folder, *path; /* the program is named "app", and its source "app.c" */
    struct ptop_build_id id;
    uint64_t returns[16]; /* where each call of probe() went back to, from the image's base */
};

/* An empty folder. It also unsets DEBUGINFOD_URLS, so that no test asks a real server. */
const char *new_folder(void);
/* `compiler` is a command with its flags. The source may call probe() without declaring it. */
struct probed build_probed(const char *compiler, const char *source);

/* `directory` may be NULL. */
struct ptop_symbols *new_symbols(const char *directory);
struct ptop_binary *open_binary(struct ptop_symbols *symbols, const char *path,
                                const struct ptop_build_id *id);
/* "outer app.c:3@5 > inner app.c:1@2", or just the names where the file is unknown. `offset`
 * counts from the image's base. */
char *chain_as_text(struct ptop_binary *binary, uint64_t offset);
/* The same for the program's call of probe() with that number, in a new cache. */
char *probe_as_text(const struct probed *program, size_t call, const char *directory);

#endif
