#include "importers/io/http/login.h"

#include <string.h>
#include <strings.h>

#include "core/base/text.h"
#include "importers/io/http/libcurl.h"

static const char *find_fault(const char *header) {
    const char *colon = header;
    while (ptop_is_word_byte(*colon) || (*colon && strchr("!#$%&'*+-.^`|~", *colon)))
        colon++;
    if (colon == header || *colon != ':')
        return "does not start with a name and a colon";
    const struct ptop_text value = ptop_text_of(colon + 1);
    for (size_t i = 0; i < value.len; i++)
        if ((unsigned char)value.at[i] < ' ' && value.at[i] != '\t')
            return "holds a line end or another control character";
    return ptop_text_trim(value).len ? NULL : "has no value";
}

bool ptop_check_header(const char *header, struct ptop_error *err) {
    const char *fault = find_fault(header);
    return !fault || PTOP_FAIL(err, PTOP_E_ARGUMENTS, "Name: value, on one line",
                               "Quote it, as in --header \"Authorization: Bearer $TOKEN\".",
                               "a --header %s", fault);
}

#if PTOP_CURL_PARSES_URLS
static bool have_same_part(const struct ptop_curl *curl, CURLU *one, CURLU *other, CURLUPart part) {
    char *first = NULL, *second = NULL;
    const bool is_same = curl->url_get(one, part, &first, CURLU_DEFAULT_PORT) == CURLUE_OK &&
                         curl->url_get(other, part, &second, CURLU_DEFAULT_PORT) == CURLUE_OK &&
                         strcasecmp(first, second) == 0;
    curl->free(first);
    curl->free(second);
    return is_same;
}

static bool is_same_when_parsed(const struct ptop_curl *curl, const char *url, const char *other) {
    CURLU *first = curl->url(), *second = curl->url();
    const bool is_same = first && second &&
                         curl->url_set(first, CURLUPART_URL, url, 0) == CURLUE_OK &&
                         curl->url_set(second, CURLUPART_URL, other, 0) == CURLUE_OK &&
                         have_same_part(curl, first, second, CURLUPART_SCHEME) &&
                         have_same_part(curl, first, second, CURLUPART_HOST) &&
                         have_same_part(curl, first, second, CURLUPART_PORT);
    curl->url_cleanup(first);
    curl->url_cleanup(second);
    return is_same;
}
#endif

/* Up to and with the slash that ends the host. Equal bytes cannot be read in two ways. */
static bool is_same_as_written(const char *url, const char *other) {
    const char *slashes = strstr(url, "://"), *path = slashes ? strchr(slashes + 3, '/') : NULL;
    return path && path > slashes + 3 && strncmp(url, other, (size_t)(path + 1 - url)) == 0;
}

bool ptop_is_same_server(const char *url, const char *other) {
#if PTOP_CURL_PARSES_URLS
    const struct ptop_curl *curl;
    if (ptop_curl_load(&curl, &(struct ptop_error){0}) && curl->url)
        return is_same_when_parsed(curl, url, other);
#endif
    return is_same_as_written(url, other);
}
