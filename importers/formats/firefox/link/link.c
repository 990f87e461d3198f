#include "importers/formats/firefox/link/link.h"

#include <stdlib.h>

#include "importers/io/http/url.h"

#define DEFAULT_STORE "https://storage.googleapis.com/profile-store"
#define EXPECTED_LINK "a /public/ or /from-url/ link"

/* The store answers 403 until an upload has finished. The viewer waits this long too. */
enum { UPLOAD_RETRIES = 10, UPLOAD_RETRY_DELAY_MS = 1000 };

bool ptop_is_link(const char *url) {
    struct ptop_url parts;
    return ptop_url_parse(url, &parts) && ptop_url_is_http(&parts) &&
           ptop_url_word_is(parts.host, "profiler.firefox.com");
}

static struct ptop_text next_segment(struct ptop_text *path) {
    struct ptop_text segment;
    while (ptop_text_split(path, '/', &segment))
        if (segment.len)
            return segment;
    return ptop_text_of("");
}

static bool is_hash(struct ptop_text text) {
    for (size_t i = 0; i < text.len; i++) {
        int lower = text.at[i] | 0x20;
        TRY((text.at[i] >= '0' && text.at[i] <= '9') || (lower >= 'a' && lower <= 'z') ||
            text.at[i] == '-' || text.at[i] == '_');
    }
    return text.len > 0;
}

static bool is_http(const char *url) {
    struct ptop_url parts;
    return ptop_url_parse(url, &parts) && ptop_url_is_http(&parts);
}

static bool locate_in_store(struct ptop_text hash, struct ptop_link *out, struct ptop_error *err) {
    if (!is_hash(hash))
        return PTOP_FAIL(err, PTOP_E_READ, "/public/ followed by letters and digits",
                         "Copy the whole link again.", "the link does not name a profile");
    const char *store = getenv("PTOP_FIREFOX_STORE");
    if (!store || !*store)
        store = DEFAULT_STORE;
    if (!is_http(store))
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "an http or https URL",
                         "Correct or unset the variable.", "PTOP_FIREFOX_STORE is not such a URL");
    out->policy.forbidden_retries = UPLOAD_RETRIES;
    out->policy.retry_delay_ms = UPLOAD_RETRY_DELAY_MS;
    const char *slash = store[strlen(store) - 1] == '/' ? "" : "/";
    return ptop_buffer_printf(&out->download, err, "%s%s", store, slash) &&
           ptop_buffer_append(&out->download, hash, err);
}

/* Whoever wrote the link must not be able to make ptop open a local file. */
static bool locate_at_url(struct ptop_text encoded, struct ptop_link *out, struct ptop_error *err) {
    TRY(ptop_url_decode(&out->download, encoded, false, err));
    const char *url = ptop_buffer_text(&out->download).at;
    if (!is_http(url) || ptop_is_link(url))
        return PTOP_FAIL(err, PTOP_E_READ, "/from-url/ followed by one percent-encoded URL",
                         "Give ptop the profile's own path or URL.",
                         "the /from-url/ link does not hold the http or https URL of a profile");
    return true;
}

static bool refuse(struct ptop_text kind, struct ptop_error *err) {
    if (ptop_text_is(kind, "compare"))
        return PTOP_FAIL(err, PTOP_E_READ, EXPECTED_LINK,
                         "Give the two profiles' own links to `ptop compare`.",
                         "a /compare/ link names two profiles");
    return PTOP_FAIL(err, PTOP_E_READ, EXPECTED_LINK,
                     "In the browser, use Upload Local Profile to get a link or download a file.",
                     "the link /%.*s has nothing to download: its profile is only in the browser",
                     PTOP_TEXT_ARG(kind));
}

bool ptop_link_parse(const char *url, struct ptop_link *out, struct ptop_error *err) {
    *out = (struct ptop_link){.policy.stops_at = ptop_is_link};
    struct ptop_url parts = {0};
    ptop_url_parse(url, &parts);
    TRY(ptop_buffer_append(&out->settings, parts.query, err));
    struct ptop_text kind = next_segment(&parts.path);
    if (ptop_text_is(kind, "public"))
        return locate_in_store(next_segment(&parts.path), out, err);
    if (ptop_text_is(kind, "from-url"))
        return locate_at_url(next_segment(&parts.path), out, err);
    return refuse(kind, err);
}

void ptop_link_free(struct ptop_link *link) {
    ptop_buffer_free(&link->download);
    ptop_buffer_free(&link->settings);
}
