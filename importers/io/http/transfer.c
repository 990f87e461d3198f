#include "importers/io/http/transfer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/array.h"
#include "core/base/clock.h"
#include "core/base/time.h"
#include "importers/io/http/libcurl.h"
#include "importers/io/http/url.h"

enum { DEFAULT_TIMEOUT_MS = 60000, RECEIVE_BYTES = 64 << 10, MOST_BUFFERED = 1 << 20 };

struct transfer {
    struct ptop_stream stream;
    struct ptop_load_progress progress;
    int64_t timeout_ms, last_heard_ms;
    int64_t profiling_ms; /* which the server may spend in silence before its first byte */
    struct ptop_buffer sent_url, shown_url;

    const struct ptop_curl *curl;
    bool curl_started;
    CURLM *multi;
    CURL *easy;
    struct curl_slist *headers;
    char curl_message[CURL_ERROR_SIZE];

    bool paused, ended, has_other_encoding;
    CURLcode result;
    struct ptop_buffer received;
    size_t taken; /* of `received` */
    uint64_t done, total;
};

static long status_of(const struct transfer *self) {
    long status = 0;
    self->curl->easy_getinfo(self->easy, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static const char *hint_for(CURLcode code) {
    switch (code) {
    case CURLE_URL_MALFORMAT:
        return "Check the URL, and percent-encode its special characters.";
    case CURLE_COULDNT_RESOLVE_HOST:
        return "Check the host's name and the network; behind a proxy, set https_proxy.";
    case CURLE_COULDNT_RESOLVE_PROXY:
        return "Check http_proxy, https_proxy and all_proxy.";
    case CURLE_COULDNT_CONNECT:
        return "Check the host and port, and that the server or proxy is running.";
    case CURLE_OPERATION_TIMEDOUT:
        return "Try again, or allow more seconds in PTOP_HTTP_TIMEOUT.";
    case CURLE_SSL_CONNECT_ERROR:
        return "The TLS handshake failed: check that the server speaks https on this port.";
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return "To trust a private TLS authority, name its certificate in CURL_CA_BUNDLE.";
    default:
        return "Try again, or download the capture and open the file.";
    }
}

static bool fail_because(const struct transfer *self, CURLcode code, const char *cause,
                         struct ptop_error *err) {
    if (code == CURLE_OUT_OF_MEMORY)
        return PTOP_NO_MEMORY(err);
    if (self->done && code != CURLE_BAD_CONTENT_ENCODING)
        return PTOP_FAIL(err, PTOP_E_READ, "a whole response", hint_for(code),
                         "the download of %s was cut short after %" PRIu64 " bytes: %s",
                         self->shown_url.at, self->done, cause);
    return PTOP_FAIL(err, PTOP_E_READ, "a URL that can be fetched", hint_for(code),
                     "cannot fetch %s: %s", self->shown_url.at, cause);
}

static bool fail_as_curl_did(const struct transfer *self, struct ptop_error *err) {
    const char *cause =
        *self->curl_message ? self->curl_message : self->curl->easy_strerror(self->result);
    return fail_because(self, self->result, cause, err);
}

static bool names_other_encoding(struct ptop_text encodings) {
    static const char *const known[] = {"", "identity", "gzip", "x-gzip", "zstd"};
    struct ptop_text encoding;
    while (ptop_text_split(&encodings, ',', &encoding)) {
        bool is_known = false;
        for (size_t i = 0; i < PTOP_COUNT(known); i++)
            is_known |= ptop_url_word_is(ptop_text_trim(encoding), known[i]);
        if (!is_known)
            return true;
    }
    return false;
}

static size_t receive_header(char *bytes, size_t size, size_t count, void *context) {
    struct transfer *self = context;
    self->last_heard_ms = ptop_clock_ms();
    struct ptop_text line = {bytes, size * count}, name;
    if (ptop_text_split(&line, ':', &name) && ptop_url_word_is(name, "content-encoding"))
        self->has_other_encoding |= names_other_encoding(line);
    return size * count;
}

static size_t receive_body(char *bytes, size_t size, size_t count, void *context) {
    struct transfer *self = context;
    struct ptop_text piece = {bytes, size * count};
    if (self->received.len >= MOST_BUFFERED) {
        self->paused = true;
        return CURL_WRITEFUNC_PAUSE;
    }
    self->last_heard_ms = ptop_clock_ms();
    struct ptop_error ignored;
    if (ptop_buffer_append(&self->received, piece, &ignored))
        return piece.len;
    self->result = CURLE_OUT_OF_MEMORY;
    return 0;
}

static void end_with(struct transfer *self, CURLcode result) {
    self->ended = true;
    if (self->result == CURLE_OK)
        self->result = result;
}

/* Lets curl do what it can without waiting. */
static bool advance(struct transfer *self, struct ptop_error *err) {
    int running, queued;
    CURLMcode code = self->curl->multi_perform(self->multi, &running);
    if (code != CURLM_OK)
        return fail_because(self, CURLE_RECV_ERROR, self->curl->multi_strerror(code), err);
    const CURLMsg *message = self->curl->multi_info_read(self->multi, &queued);
    if (message && message->msg == CURLMSG_DONE)
        end_with(self, message->data.result);

    curl_off_t done = 0, total = 0;
    self->curl->easy_getinfo(self->easy, CURLINFO_SIZE_DOWNLOAD_T, &done);
    self->curl->easy_getinfo(self->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &total);
    self->done = (uint64_t)done;
    self->total = total > 0 ? (uint64_t)total : 0;
    return ptop_load_progress_report(self->progress, self->done, self->total, err);
}

/* curl names a redirect's target only at the end of its response. */
static bool has_news(const struct transfer *self) {
    return self->ended || self->paused || (self->received.len && status_of(self) / 100 != 3);
}

/* Replaces `received` by the next bytes; none come only at the end. */
static bool receive(struct transfer *self, struct ptop_error *err) {
    self->received.len = self->taken = 0;
    self->last_heard_ms =
        ptop_clock_ms(); /* time that the reader took is not the server's silence */
    if (self->paused) {
        self->paused = false;
        CURLcode result = self->curl->easy_pause(self->easy, CURLPAUSE_CONT);
        if (result != CURLE_OK)
            end_with(self, result);
    }
    while (!self->ended) {
        TRY(advance(self, err));
        if (has_news(self))
            break;
        if (ptop_clock_ms() - self->last_heard_ms >
            self->timeout_ms + (self->done ? 0 : self->profiling_ms))
            return fail_because(self, CURLE_OPERATION_TIMEDOUT, "timed out waiting for the server",
                                err);
        /* With no descriptor at all, as while a name is resolved, it would not wait. */
        struct curl_waitfd never_ready = {.fd = CURL_SOCKET_BAD};
        self->curl->multi_wait(self->multi, &never_ready, 1, PTOP_PROGRESS_PERIOD_MS, NULL);
    }
    return true;
}

static bool transfer_read(struct ptop_stream *stream, char *into, size_t capacity, size_t *got,
                          struct ptop_error *err) {
    struct transfer *self = (struct transfer *)stream;
    if (self->taken == self->received.len)
        TRY(receive(self, err));
    *got = PTOP_MIN(capacity, self->received.len - self->taken);
    if (!*got)
        return self->result == CURLE_OK || fail_as_curl_did(self, err);
    memcpy(into, self->received.at + self->taken, *got);
    self->taken += *got;
    return true;
}

static void transfer_close(struct ptop_stream *stream) {
    struct transfer *self = (struct transfer *)stream;
    if (self->multi && self->easy)
        self->curl->multi_remove_handle(self->multi, self->easy);
    self->curl->easy_cleanup(self->easy);
    self->curl->multi_cleanup(self->multi);
    self->curl->slist_free_all(self->headers);
    if (self->curl_started)
        self->curl->global_cleanup();
    ptop_buffer_free(&self->received);
    ptop_buffer_free(&self->sent_url);
    ptop_buffer_free(&self->shown_url);
    free(self);
}

static const char *setting(const char *variable) {
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

static bool read_timeout(int64_t *ms, struct ptop_error *err) {
    const char *seconds = setting("PTOP_HTTP_TIMEOUT");
    *ms = DEFAULT_TIMEOUT_MS;
    if (!seconds)
        return true;
    int64_t millionths;
    if (!ptop_time_parse_ms(ptop_text_of(seconds), &millionths) || millionths <= 0)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a number of seconds above 0",
                         "Correct or unset the variable.", "PTOP_HTTP_TIMEOUT is \"%.100s\"",
                         seconds);
    *ms = PTOP_MIN(millionths / 1000, INT32_MAX);
    return true;
}

/* Go's net/http/pprof, and its imitators, answer after "seconds", which is 30 for a CPU profile. */
static int64_t profiling_ms(struct ptop_url url) {
    enum { USUAL_SECONDS = 30, MOST_SECONDS = 86400 };
    uint64_t seconds = ptop_text_strip_suffix(&url.path, "/profile") ? USUAL_SECONDS : 0, asked;
    for (struct ptop_text pair; ptop_text_split(&url.query, '&', &pair);)
        if (ptop_text_strip_prefix(&pair, "seconds=") && ptop_text_to_u64(pair, &asked))
            seconds = PTOP_MIN(asked, MOST_SECONDS);
    return (int64_t)seconds * 1000;
}

static bool add_header(struct transfer *self, const char *header) {
    struct curl_slist *longer = self->curl->slist_append(self->headers, header);
    TRY(longer);
    self->headers = longer;
    return true;
}

#define SET(option, value) TRY(self->curl->easy_setopt(self->easy, option, value) == CURLE_OK)

/* Browsers take a space in a URL and send %20. curl refuses it. */
static bool escape_spaces(const char *url, struct ptop_buffer *out, struct ptop_error *err) {
    for (; *url; url++)
        TRY(ptop_buffer_append(out, *url == ' ' ? ptop_text_of("%20") : (struct ptop_text){url, 1},
                               err));
    return true;
}

static bool set_options(struct transfer *self, const struct ptop_request *request) {
    SET(CURLOPT_URL, self->sent_url.at);
    SET(CURLOPT_USERAGENT, "ptop/" PTOP_VERSION);
    SET(CURLOPT_ERRORBUFFER, self->curl_message);
    SET(CURLOPT_CONNECTTIMEOUT_MS, (long)self->timeout_ms);
    SET(CURLOPT_BUFFERSIZE, (long)RECEIVE_BYTES);
    SET(CURLOPT_HEADERFUNCTION, receive_header);
    SET(CURLOPT_HEADERDATA, self);
    SET(CURLOPT_WRITEFUNCTION, receive_body);
    SET(CURLOPT_WRITEDATA, self);
#if LIBCURL_VERSION_NUM >= 0x075700
    /* Otherwise cancelling waits for a name server that does not answer. The library may be
     * older than its header, and refuse. */
    self->curl->easy_setopt(self->easy, CURLOPT_QUICK_EXIT, 1L);
#endif
    /* The curl command reads these variables; the library does not. */
    const char *authorities = setting("CURL_CA_BUNDLE");
    if (authorities || (authorities = setting("SSL_CERT_FILE")) != NULL)
        SET(CURLOPT_CAINFO, authorities);
    if (request->login.reads_netrc)
        SET(CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
    if (setting("NETRC"))
        SET(CURLOPT_NETRC_FILE, setting("NETRC"));
    if (request->curl_decodes)
        SET(CURLOPT_ACCEPT_ENCODING, "");
    else
        TRY(add_header(self, "Accept-Encoding: zstd, gzip"));
    for (uint32_t i = 0; i < request->login.header_count; i++)
        TRY(add_header(self, request->login.headers[i]));
    SET(CURLOPT_HTTPHEADER, self->headers);
    return true;
}

static bool start(struct transfer *self, const struct ptop_request *request,
                  struct ptop_error *err) {
    struct ptop_url url = {0};
    ptop_url_parse(request->url, &url);
    TRY(ptop_buffer_printf(&self->shown_url, err, PTOP_URL_FORMAT, PTOP_URL_ARG(url)));
    TRY(escape_spaces(request->url, &self->sent_url, err));
    TRY(read_timeout(&self->timeout_ms, err));
    self->profiling_ms = profiling_ms(url);
    self->curl_started = self->curl->global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
    if (self->curl_started) {
        self->multi = self->curl->multi_init();
        self->easy = self->curl->easy_init();
    }
    if (!self->multi || !self->easy || !set_options(self, request) ||
        self->curl->multi_add_handle(self->multi, self->easy) != CURLM_OK)
        return fail_because(self, CURLE_FAILED_INIT, "libcurl could not be set up", err);
    TRY(receive(self, err));
    /* An error status says more than whatever went wrong in the page that came with it. */
    return self->result == CURLE_OK || status_of(self) >= 400 || fail_as_curl_did(self, err);
}

bool ptop_transfer_start(const struct ptop_request *request, struct ptop_response *out,
                         struct ptop_error *err) {
    *out = (struct ptop_response){0};
    const struct ptop_curl *curl;
    TRY(ptop_curl_load(&curl, err));
    struct transfer *self;
    TRY(PTOP_NEW(self, 1, err));
    self->curl = curl;
    self->stream = (struct ptop_stream){transfer_read, transfer_close};
    self->progress = request->progress;
    if (!start(self, request, err)) {
        transfer_close(&self->stream);
        return false;
    }
    char *redirect = NULL;
    self->curl->easy_getinfo(self->easy, CURLINFO_REDIRECT_URL, &redirect);
    *out =
        (struct ptop_response){&self->stream, status_of(self), redirect, self->has_other_encoding};
    return true;
}
