/* importers/io/http/http.h: follows a URL to the response that has the content.
 * Content that was sent as gzip or zstd comes out compressed, like a file of that kind. */
#ifndef PTOP_IMPORTERS_IO_HTTP_HTTP_H
#define PTOP_IMPORTERS_IO_HTTP_HTTP_H

#include "importers/io/http/login.h"
#include "importers/io/load_progress.h"
#include "importers/io/stream.h"

enum { PTOP_MAX_REDIRECTS = 20 };

struct ptop_http_policy {
    /* A redirect to such a URL is handed back instead of followed. May be NULL. */
    bool (*stops_at)(const char *url);
    /* How often to ask again after a 403, and how long to wait first. */
    uint32_t forbidden_retries, retry_delay_ms;
    /* Dropped permanently at the first redirect to another server. */
    struct ptop_login login;
};

/* Sets either *body or *redirect, which the caller frees. On failure both are NULL. */
bool ptop_http_open(const char *url, struct ptop_http_policy policy,
                    struct ptop_load_progress progress, struct ptop_stream **body, char **redirect,
                    struct ptop_error *err);

#endif
