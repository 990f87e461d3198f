#include "importers/io/http/http.h"

#include <poll.h>
#include <stdlib.h>

#include "core/base/array.h"
#include "importers/io/http/transfer.h"
#include "importers/io/http/url.h"

enum { UNAUTHORIZED = 401, FORBIDDEN = 403, PROXY_UNAUTHORIZED = 407 };
enum { BODY_BYTES = 4096, EXPLANATION_BYTES = 300, SHORTEST_SECRET = 6 };

struct fetch {
    struct ptop_http_policy policy;
    struct ptop_request request;
    char *redirect; /* owns request.url after the first redirect */
    uint32_t redirects, retries;
};

static bool check_scheme(const struct fetch *fetch, struct ptop_url *url, struct ptop_error *err) {
    bool is_url = ptop_url_parse(fetch->request.url, url);
    if (is_url && ptop_url_is_http(url))
        return true;
    struct ptop_text scheme = {fetch->request.url, strcspn(fetch->request.url, ":")};
    return PTOP_FAIL(err, PTOP_E_READ, "a path, \"-\", or an http or https URL",
                     "Copy the capture here, or pipe it into `ptop -`.",
                     "%s \"%.*s:\" URL, which ptop does not read",
                     fetch->redirects ? "the server redirects to a" : "this is a",
                     PTOP_TEXT_ARG(scheme));
}

/* Whether the text holds one of the words of `secrets`. */
static bool quotes_any(struct ptop_text text, struct ptop_text secrets) {
    for (size_t start = 0, end = 0; end <= secrets.len; end++) {
        if (end < secrets.len && !strchr(" &=:;,%+", secrets.at[end]))
            continue;
        if (end - start >= SHORTEST_SECRET &&
            memmem(text.at, text.len, secrets.at + start, end - start))
            return true;
        start = end + 1;
    }
    return false;
}

static bool quotes_a_secret(const struct fetch *fetch, const struct ptop_url *url,
                            struct ptop_text text) {
    const char *login = url->scheme.at + url->scheme.len + strlen("://");
    bool quotes = url->host.at > login &&
                  quotes_any(text, (struct ptop_text){login, (size_t)(url->host.at - login) - 1});
    struct ptop_text name;
    for (struct ptop_text query = url->query, pair; ptop_text_split(&query, '&', &pair);) {
        const char *equals = memchr(pair.at, '=', pair.len);
        quotes |= quotes_any(
            text, ptop_text_slice(pair, equals ? (size_t)(equals - pair.at) : 0, pair.len));
    }
    for (uint32_t i = 0; i < fetch->request.login.header_count; i++) {
        struct ptop_text value = ptop_text_of(fetch->request.login.headers[i]);
        quotes |= ptop_text_split(&value, ':', &name) && quotes_any(text, value);
    }
    return quotes;
}

/* What the server says in the body of an error, as one short line in `bytes`. It is empty for a web
 * page, for binary data, and where it may repeat the user's credentials. One read never waits. */
static struct ptop_text explanation_of(const struct fetch *fetch, const struct ptop_url *url,
                                       const struct ptop_response *response,
                                       char bytes[static BODY_BYTES]) {
    const struct ptop_text none = ptop_text_of("");
    struct ptop_error ignored;
    size_t got;
    if (response->status == UNAUTHORIZED || response->status == PROXY_UNAUTHORIZED ||
        response->has_other_encoding ||
        !response->body->read(response->body, bytes, BODY_BYTES, &got, &ignored) ||
        memchr(bytes, '\0', got))
        return none;
    for (size_t i = 0; i < got; i++)
        if (strchr("\t\r\n", bytes[i]))
            bytes[i] = ' ';
    struct ptop_text text = ptop_text_trim((struct ptop_text){bytes, got});
    if (!text.len || text.at[0] == '<' || quotes_a_secret(fetch, url, text))
        return none;
    if (text.len > EXPLANATION_BYTES) {
        text.len = EXPLANATION_BYTES - 3;
        while (text.len && (text.at[text.len] & 0xc0) == 0x80) /* inside a UTF-8 character */
            text.len--;
        memset(bytes + (text.at - bytes) + text.len, '.', 3);
        text.len += 3;
    }
    return text;
}

static bool fail_with_status(const struct fetch *fetch, const struct ptop_url *url,
                             const struct ptop_response *response, struct ptop_error *err) {
    const long status = response->status;
    static const struct {
        long first, last;
        const char *meaning, *hint;
    } statuses[] = {
        {401, 401, "authentication is required",
         "Log in with --header, with ~/.netrc, or with USER:PASSWORD@ before the host."},
        {403, 403, "access is forbidden", "Check that it is shared and the link has not expired."},
        {404, 404, "not found", "Check the URL."},
        {407, 407, "the proxy requires authentication",
         "Put USER:PASSWORD@ in the proxy variable."},
        {410, 410, "it is gone", "Ask for a new link."},
        {429, 429, "too many requests", "Try again later."},
        {500, 599, "the server failed", "Try again later."},
        {300, 399, "a redirect without a target", "Check the URL."},
        {0, 0, "the request was not served", "Check the URL."},
    };
    size_t i = 0;
    while (statuses[i].first && (status < statuses[i].first || status > statuses[i].last))
        i++;
    const bool lacks_login =
        !fetch->request.login.reads_netrc &&
        (status == UNAUTHORIZED || (status == FORBIDDEN && fetch->policy.login.header_count));
    const char *hint = lacks_login ? "Credentials do not follow a link, or a redirect to another "
                                     "server: give ptop this URL itself."
                                   : statuses[i].hint;
    char body[BODY_BYTES];
    const struct ptop_text said = explanation_of(fetch, url, response, body);
    return PTOP_FAIL(err, PTOP_E_READ, "an HTTP 200 response", hint,
                     "cannot fetch " PTOP_URL_FORMAT ": HTTP %ld, %s%s%.*s", PTOP_URL_ARG(*url),
                     status, statuses[i].meaning, said.len ? "; the server says: " : "",
                     (int)said.len, said.at);
}

static bool follow(struct fetch *fetch, const struct ptop_url *from, const char *to,
                   struct ptop_error *err) {
    if (++fetch->redirects > PTOP_MAX_REDIRECTS)
        return PTOP_FAIL(err, PTOP_E_READ, "at most 20 redirects", "Check the URL.",
                         "cannot fetch " PTOP_URL_FORMAT ": too many redirects",
                         PTOP_URL_ARG(*from));
    char *copy = ptop_text_copy(ptop_text_of(to), err);
    TRY(copy);
    if (!ptop_is_same_server(fetch->request.url, copy))
        fetch->request.login = (struct ptop_login){0};
    free(fetch->redirect);
    fetch->request.url = fetch->redirect = copy;
    return true;
}

static bool wait_to_retry(struct fetch *fetch, struct ptop_error *err) {
    fetch->retries++;
    for (uint32_t left = fetch->policy.retry_delay_ms, nap; left; left -= nap) {
        nap = PTOP_MIN(left, PTOP_PROGRESS_PERIOD_MS);
        poll(NULL, 0, (int)nap);
        TRY(ptop_load_progress_report(fetch->request.progress, 0, 0, err));
    }
    return true;
}

/* Makes one request. Either it sets *body, or it leaves the next request in `fetch`. */
static bool request_once(struct fetch *fetch, struct ptop_stream **body, struct ptop_error *err) {
    struct ptop_url url;
    struct ptop_response response;
    TRY(check_scheme(fetch, &url, err));
    TRY(ptop_transfer_start(&fetch->request, &response, err));

    bool ok = true;
    if (response.redirect) {
        ok = follow(fetch, &url, response.redirect, err);
    } else if (response.status == FORBIDDEN && fetch->retries < fetch->policy.forbidden_retries) {
        ok = wait_to_retry(fetch, err);
    } else if (response.status / 100 != 2) {
        ok = fail_with_status(fetch, &url, &response, err);
    } else if (response.has_other_encoding && !fetch->request.curl_decodes) {
        /* Object stores send what was uploaded, whatever the request says that it accepts. */
        fetch->request.curl_decodes = true;
    } else {
        *body = response.body;
        return true;
    }
    ptop_stream_close(response.body);
    return ok;
}

bool ptop_http_open(const char *url, struct ptop_http_policy policy,
                    struct ptop_load_progress progress, struct ptop_stream **body, char **redirect,
                    struct ptop_error *err) {
    *body = NULL;
    *redirect = NULL;
    struct fetch fetch = {.policy = policy,
                          .request = {.url = url, .progress = progress, .login = policy.login}};
    while (!*body && request_once(&fetch, body, err)) {
        if (fetch.redirect && policy.stops_at && policy.stops_at(fetch.redirect)) {
            *redirect = fetch.redirect;
            return true;
        }
    }
    free(fetch.redirect);
    return *body != NULL;
}
