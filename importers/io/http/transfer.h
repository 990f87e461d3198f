/* importers/io/http/transfer.h: one HTTP request, with its response pulled through libcurl.
 * PTOP_HTTP_TIMEOUT gives the seconds that connecting, or any silence after that, may last.
 * A server that profiles on request gets the time to do so as well. */
#ifndef PTOP_IMPORTERS_IO_HTTP_TRANSFER_H
#define PTOP_IMPORTERS_IO_HTTP_TRANSFER_H

#include "importers/io/http/login.h"
#include "importers/io/load_progress.h"
#include "importers/io/stream.h"

struct ptop_request {
    const char *url; /* http or https */
    struct ptop_load_progress progress;
    struct ptop_login login;
    /* Left off where possible: our own decompression has limits and finds data cut short. */
    bool curl_decodes;
};

struct ptop_response {
    struct ptop_stream *body; /* to be closed always, and read only when the status is 2xx */
    long status;
    const char *redirect;    /* absolute, or NULL; holds until the body is closed */
    bool has_other_encoding; /* a Content-Encoding that is neither gzip nor zstd */
};

/* Returns once the status is known. Redirects are not followed. On failure *out is zeroed. */
bool ptop_transfer_start(const struct ptop_request *request, struct ptop_response *out,
                         struct ptop_error *err);

#endif
