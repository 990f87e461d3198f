/* importers/formats/firefox/location_text.h: the strings by which Gecko names a function. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_LOCATION_TEXT_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_LOCATION_TEXT_H

#include "importers/formats/firefox/table.h"

/* "NAME (in LIB)", which " + 123" or " (file:line)" may follow. */
bool location_parse_native(struct ptop_text text, struct ptop_text *name,
                           struct ptop_text *library);

struct script_location {
    struct ptop_text name, url; /* no name: the script's top level */
    uint32_t line, column;
    uint32_t source; /* PTOP_NO_ROW when not given */
};

/* "NAME (URL:LINE[:COLUMN])" or "URL:LINE[:COLUMN]", which "[SOURCE]" may follow. */
bool location_parse_script(struct ptop_text text, struct script_location *out);

/* Before labels had a flag: whether this one is relevant for JavaScript. May shorten it. */
bool location_parse_old_label(struct ptop_text *text);

/* A web page's host, an extension of `extensions`, or else the URL itself. */
bool location_intern_resource(struct ptop_profile *profile, struct ptop_text url,
                              const struct table *extensions, ptop_resource_id *out,
                              struct ptop_error *err);

#endif
