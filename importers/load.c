#include "importers/load.h"

#include <stdlib.h>

#include "importers/import.h"

bool ptop_load(const char *source, const struct ptop_load_options *options,
               struct ptop_capture *out, struct ptop_error *err) {
    *out = (struct ptop_capture){0};
    struct ptop_input opened;
    TRY(ptop_source_open(source, &(struct ptop_source_options){.progress = options->progress},
                         &opened, err));
    bool ok = ptop_import(&opened.stream, NULL, &out->profile, err);
    if (!ok)
        ptop_input_find_cause(&opened, err);
    ptop_input_close(&opened);
    if (ok && (out->name = ptop_text_copy(ptop_source_title(source), err)) != NULL)
        return true;
    ptop_capture_free(out);
    return false;
}

void ptop_capture_free(struct ptop_capture *capture) {
    ptop_profile_free(capture->profile);
    ptop_query_free(&capture->query);
    free(capture->name);
    *capture = (struct ptop_capture){0};
}
