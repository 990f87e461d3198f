/* importers/import.h: from a stream to a profile, whatever the format. */
#ifndef PTOP_IMPORTERS_IMPORT_H
#define PTOP_IMPORTERS_IMPORT_H

#include "core/profile.h"
#include "importers/firefox/numbering.h"
#include "importers/stream.h"

/* What a format's reader fills. */
struct ptop_import {
    struct ptop_profile *profile;
    struct ptop_numbering *numbering; /* NULL unless a Firefox Profiler link needs it */
};

/* Finds the format from the content, reads all of it into a new profile, and publishes that.
 * `numbering` may be NULL. The caller closes *stream, and frees the numbering, whatever happens.
 * On failure *out is NULL. */
bool ptop_import(struct ptop_stream **stream, struct ptop_numbering *numbering,
                 struct ptop_profile **out, struct ptop_error *err);

#endif
