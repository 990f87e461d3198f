/* importers/formats/firefox/meta.h: what a file says about itself and its libraries. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_META_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_META_H

#include "importers/formats/firefox/raw.h"

bool meta_read(struct ptop_json *json, const struct ptop_import *import, struct raw_meta *meta);
void meta_free(struct raw_meta *meta);

bool meta_read_libraries(struct ptop_json *json, struct ptop_profile *profile,
                         struct raw_libraries *libraries);

/* A string, or a number as it is written. Any other value is passed over, and gives "". */
bool meta_read_text(struct ptop_json *json, struct ptop_profile *profile, ptop_string_id *out);

#endif
