/* importers/io/http/url.h: the parts of a URL. Its user name and password are not among them, so
 * that no message can hold them. */
#ifndef PTOP_IMPORTERS_IO_HTTP_URL_H
#define PTOP_IMPORTERS_IO_HTTP_URL_H

#include "core/base/text.h"

/* Borrowed, and still percent-encoded. */
struct ptop_url {
    struct ptop_text scheme;
    struct ptop_text host; /* with its port */
    struct ptop_text path, query;
    struct ptop_text shown_path; /* ends before any URL inside it, which has secrets of its own */
};

/* For messages. The query is left out, because a signed URL keeps its secret there. */
#define PTOP_URL_FORMAT "%.*s://%.*s%.*s"
#define PTOP_URL_ARG(url) \
    PTOP_TEXT_ARG((url).scheme), PTOP_TEXT_ARG((url).host), PTOP_TEXT_ARG((url).shown_path)

/* False unless the text starts with "SCHEME://". */
bool ptop_url_parse(const char *text, struct ptop_url *out);
bool ptop_url_is_http(const struct ptop_url *url);

/* For schemes, hosts and HTTP headers, whose case means nothing. */
bool ptop_url_word_is(struct ptop_text word, const char *lower_case);

/* Appends the text with its %XX escapes undone. %00 and broken escapes stay as they are. */
bool ptop_url_decode(struct ptop_buffer *out, struct ptop_text text, bool plus_is_space,
                     struct ptop_error *err);

#endif
