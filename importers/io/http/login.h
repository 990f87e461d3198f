/* importers/io/http/login.h: the user's credentials, and the one server that may see them. */
#ifndef PTOP_IMPORTERS_IO_HTTP_LOGIN_H
#define PTOP_IMPORTERS_IO_HTTP_LOGIN_H

#include "core/base/array.h"

/* Borrows its headers, each "Name: value". A zeroed one sends nothing. */
struct ptop_login {
    const char *const *headers;
    uint32_t header_count;
    bool reads_netrc; /* ~/.netrc, or the file that NETRC names */
};

/* The error quotes no part of the header, any of which may be the secret. */
bool ptop_check_header(const char *header, struct ptop_error *err);

/* Whether scheme, host and port are equal, as libcurl reads them, since it is what connects.
 * With a libcurl before 7.62, which cannot be asked, they must also be written alike. */
bool ptop_is_same_server(const char *url, const char *other);

#endif
