/* importers/formats/firefox/link/link.h: where the profile behind a profiler.firefox.com link is
 * kept. PTOP_FIREFOX_STORE replaces the base URL of the store of published profiles. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_LINK_LINK_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_LINK_LINK_H

#include "importers/io/http/http.h"

struct ptop_link {
    struct ptop_buffer download; /* an http(s) URL */
    struct ptop_http_policy policy;
    struct ptop_buffer settings; /* the link's query string */
};

bool ptop_is_link(const char *url);

/* `url` is one for which ptop_is_link holds. Free *out even on failure. */
bool ptop_link_parse(const char *url, struct ptop_link *out, struct ptop_error *err);
void ptop_link_free(struct ptop_link *link);

#endif
