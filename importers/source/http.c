#include "importers/source/http.h"

#include <poll.h>
#include <stdlib.h>

#include "core/array.h"
#include "importers/source/transfer.h"
#include "importers/source/url.h"

enum { UNAUTHORIZED = 401, FORBIDDEN = 403 };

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

static bool fail_with_status(const struct fetch *fetch, const struct ptop_url *url, long status,
                             struct ptop_error *err) {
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
    return PTOP_FAIL(err, PTOP_E_READ, "an HTTP 200 response", hint,
                     "cannot fetch " PTOP_URL_FORMAT ": HTTP %ld, %s", PTOP_URL_ARG(*url), status,
                     statuses[i].meaning);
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
        TRY(ptop_progress_report(fetch->request.progress, 0, 0, err));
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
        ok = fail_with_status(fetch, &url, response.status, err);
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

bool ptop_http_open(const char *url, struct ptop_http_policy policy, struct ptop_progress progress,
                    struct ptop_stream **body, char **redirect, struct ptop_error *err) {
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
