/* importers/symbols/symbolicate.h: naming the functions that a file knows only by address. */
#ifndef PTOP_IMPORTERS_SYMBOLS_SYMBOLICATE_H
#define PTOP_IMPORTERS_SYMBOLS_SYMBOLICATE_H

#include "core/model/profile.h"
#include "importers/io/load_progress.h"

struct ptop_symbol_places {
    const char *const *directories;
    size_t directory_count;
    const char *profile_path; /* to find samply's sidecar; NULL unless the profile is a file */
    struct ptop_load_progress download_progress;
};

/* Replaces the stack table, so it must run before anybody holds a stack id. Functions that have
 * names, and addresses that get none, stay. A fact lists the libraries that had no symbols, and
 * a warning tells when they weigh much. After a failure the profile can only be freed. */
bool ptop_symbolicate(struct ptop_profile *profile, const struct ptop_symbol_places *sources,
                      struct ptop_error *err);

#endif
