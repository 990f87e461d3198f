/* importers/formats/json_document.h: the one entry point of the JSON formats. The key that tells
 * the format may come last, so each top-level member is offered to every format as it comes. Needs
 * libc only.
 */
#ifndef PTOP_IMPORTERS_FORMATS_JSON_DOCUMENT_H
#define PTOP_IMPORTERS_FORMATS_JSON_DOCUMENT_H

#include "importers/encoding/json/scanner.h"
#include "importers/formats/import.h"

/* A document that is an array is offered as one member with this key. */
#define PTOP_JSON_ROOT_ARRAY "[]"

struct ptop_json_format {
    size_t state_size; /* the state starts zeroed */
    /* Whether the member is this format's. It may look at the value, but takes nothing. */
    bool (*claims)(struct ptop_text key, struct ptop_json *json);
    /* Reads the value. Until it is sure, it adds nothing to the profile that a view would show. */
    bool (*read)(void *state, struct ptop_import *import, struct ptop_json *json,
                 struct ptop_text key);
    /* Once a format is sure, no other is offered anything. */
    enum ptop_match (*match)(const void *state);
    /* `foreign` has the place of the first member that the format did not get, or is NULL. */
    bool (*finish)(void *state, struct ptop_import *import, const struct ptop_error *foreign,
                   struct ptop_error *err);
    void (*release)(void *state);
    /* Optional. Called when the input ends too early: whether to finish with what was read. */
    bool (*accepts_cut)(void *state);
};

bool ptop_json_import(struct ptop_stream *in, const struct ptop_json_format *const *formats,
                      size_t count, struct ptop_import *import, struct ptop_error *err);

#endif
