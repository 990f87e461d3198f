#include "importers/io/http/url.h"

#include <strings.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

static struct ptop_text take_until(const char **cursor, const char *stops) {
    struct ptop_text taken = {*cursor, strcspn(*cursor, stops)};
    *cursor += taken.len;
    return taken;
}

static bool has_bad_port(struct ptop_text host) {
    const char *colon = memchr(host.at, ':', host.len);
    return colon && host.at[0] != '[' &&
           colon + 1 + strspn(colon + 1, DIGITS) != host.at + host.len;
}

static const char *skip_credentials(const char *authority) {
    size_t length = strcspn(authority, "/?#");
    const char *at_sign = memrchr(authority, '@', length);
    const char *host = at_sign ? at_sign + 1 : authority;
    /* A password with an unescaped "/" makes the URL invalid, and is a secret all the same. */
    if (has_bad_port((struct ptop_text){host, (size_t)(authority + length - host)}) &&
        (at_sign = strrchr(host, '@')) != NULL)
        return at_sign + 1;
    return host;
}

static struct ptop_text before_inner_url(struct ptop_text path) {
    for (size_t at = 0, segment = 0; at < path.len; at++) {
        if (path.at[at] == '/')
            segment = at + 1;
        if (strncasecmp(path.at + at, "%3A%2F%2F", 9) == 0 || strncmp(path.at + at, "://", 3) == 0)
            return ptop_text_slice(path, 0, segment);
    }
    return path;
}

bool ptop_url_parse(const char *text, struct ptop_url *out) {
    size_t scheme_length = strspn(text, LETTERS DIGITS "+-.");
    TRY(strspn(text, LETTERS) && strncmp(text + scheme_length, "://", 3) == 0);
    out->scheme = (struct ptop_text){text, scheme_length};
    const char *cursor = skip_credentials(text + scheme_length + 3);
    out->host = take_until(&cursor, "/?#");
    out->path = take_until(&cursor, "?#");
    out->shown_path = before_inner_url(out->path);
    cursor += *cursor == '?';
    out->query = take_until(&cursor, "#");
    return true;
}

bool ptop_url_is_http(const struct ptop_url *url) {
    return ptop_url_word_is(url->scheme, "http") || ptop_url_word_is(url->scheme, "https");
}

bool ptop_url_word_is(struct ptop_text word, const char *lower_case) {
    return word.len == strlen(lower_case) && ptop_text_contains(word, ptop_text_of(lower_case));
}

static int hex_value(char digit) {
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    int lower = digit | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

/* The byte that an escape at the front of the text stands for, or 0. */
static char escaped_byte(struct ptop_text text) {
    if (text.len < 3 || text.at[0] != '%')
        return 0;
    int high = hex_value(text.at[1]), low = hex_value(text.at[2]);
    return (char)(high < 0 || low < 0 ? 0 : high * 16 + low);
}

bool ptop_url_decode(struct ptop_buffer *out, struct ptop_text text, bool plus_is_space,
                     struct ptop_error *err) {
    while (text.len) {
        char byte = escaped_byte(text);
        size_t length = byte ? 3 : 1;
        if (!byte)
            byte = (char)(plus_is_space && text.at[0] == '+' ? ' ' : text.at[0]);
        TRY(ptop_buffer_append(out, (struct ptop_text){&byte, 1}, err));
        text = ptop_text_slice(text, length, text.len);
    }
    return true;
}
