/* tests/support/http_server.h: a scripted HTTP server, or proxy, on a loopback port. */
#ifndef PTOP_TESTS_SUPPORT_HTTP_SERVER_H
#define PTOP_TESTS_SUPPORT_HTTP_SERVER_H

#include "tests/support/fixture.h"

/* The texts are borrowed until teardown. */
struct http_reply {
    const char *target;  /* as in the request line */
    const char *headers; /* each ends in CRLF; may be NULL */
    struct ptop_text body;
    size_t missing_bytes; /* promised by Content-Length, and never sent */
    int status;           /* 0 means 200 */
    int delay_ms;         /* before anything is sent */
    bool stalls;          /* keeps the connection open after the body */
    bool is_silent;       /* keeps it open, and sends nothing at all */
};

struct http_server;

/* Stopped at teardown. Clears the variables that choose a proxy or a time-out. */
struct http_server *http_server_start(void);

/* Replies for one target are used in turn, and the last one repeats. Any other target is a 404. */
void http_serve(struct http_server *server, struct http_reply reply);
void http_redirect(struct http_server *server, const char *target, const char *location);

char *http_url(const struct http_server *server, const char *target);
/* The heads of all requests so far. */
char *http_requests(struct http_server *server);
unsigned http_request_count(struct http_server *server);

/* The URL of a loopback port that is reserved until teardown, and refuses connections. */
char *http_refusing_url(void);

#endif
