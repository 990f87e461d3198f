#include "importers/io/http/login.h"

#include <curl/curl.h>
#include <string.h>
#include <strings.h>

#include "core/base/text.h"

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

static bool have_same_part(CURLU *one, CURLU *other, CURLUPart part) {
    char *first = NULL, *second = NULL;
    const bool is_same = curl_url_get(one, part, &first, CURLU_DEFAULT_PORT) == CURLUE_OK &&
                         curl_url_get(other, part, &second, CURLU_DEFAULT_PORT) == CURLUE_OK &&
                         strcasecmp(first, second) == 0;
    curl_free(first);
    curl_free(second);
    return is_same;
}

bool ptop_is_same_server(const char *url, const char *other) {
    CURLU *first = curl_url(), *second = curl_url();
    const bool is_same = first && second &&
                         curl_url_set(first, CURLUPART_URL, url, 0) == CURLUE_OK &&
                         curl_url_set(second, CURLUPART_URL, other, 0) == CURLUE_OK &&
                         have_same_part(first, second, CURLUPART_SCHEME) &&
                         have_same_part(first, second, CURLUPART_HOST) &&
                         have_same_part(first, second, CURLUPART_PORT);
    curl_url_cleanup(first);
    curl_url_cleanup(second);
    return is_same;
}
