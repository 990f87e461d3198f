/* importers/io/http/libcurl.h: libcurl, which is loaded when the first URL is used.
 * Linking it would add about thirty libraries to every start of ptop. Version 7.55 is enough. */
#ifndef PTOP_IMPORTERS_IO_HTTP_LIBCURL_H
#define PTOP_IMPORTERS_IO_HTTP_LIBCURL_H

#include <curl/curl.h>

#include "core/base/error.h"

/* clang-format off */
#define PTOP_CURL_FUNCTIONS(X)                                                                   \
    X(global_init) X(global_cleanup) X(free) X(slist_append) X(slist_free_all)                   \
    X(easy_init) X(easy_cleanup) X(easy_setopt) X(easy_getinfo) X(easy_pause) X(easy_strerror)   \
    X(multi_init) X(multi_cleanup) X(multi_add_handle) X(multi_remove_handle) X(multi_perform)   \
    X(multi_wait) X(multi_info_read) X(multi_strerror)
/* clang-format on */

#define PTOP_CURL_PARSES_URLS (LIBCURL_VERSION_NUM >= 0x073e00)
#if PTOP_CURL_PARSES_URLS
#define PTOP_CURL_URL_FUNCTIONS(X) X(url) X(url_cleanup) X(url_get) X(url_set)
#else
#define PTOP_CURL_URL_FUNCTIONS(X)
#endif

#define PTOP_AS_CURL_MEMBER(name) __typeof__(curl_##name) *name;
struct ptop_curl {
    PTOP_CURL_FUNCTIONS(PTOP_AS_CURL_MEMBER)
    PTOP_CURL_URL_FUNCTIONS(PTOP_AS_CURL_MEMBER) /* NULL before libcurl 7.62 */
};

/* Any thread may call this. The library stays loaded. */
bool ptop_curl_load(const struct ptop_curl **out, struct ptop_error *err);

#endif
