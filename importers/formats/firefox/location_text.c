#include "importers/formats/firefox/location_text.h"

#include "core/model/builder.h"
#include "importers/formats/firefox/raw.h"

#define NOT_FOUND SIZE_MAX

/* Where `part` last starts, at or before `from`. */
static size_t find_back(struct ptop_text text, const char *part, size_t from) {
    const size_t len = strlen(part);
    if (text.len < len)
        return NOT_FOUND;
    for (size_t at = PTOP_MIN(from, text.len - len) + 1; at-- > 0;)
        if (text.at[at] == part[0] && memcmp(text.at + at, part, len) == 0)
            return at;
    return NOT_FOUND;
}

/* Takes `before` and the digits after it off the end. */
static bool take_number(struct ptop_text *text, const char *before, uint32_t *out) {
    struct ptop_text rest = *text;
    while (rest.len && rest.at[rest.len - 1] >= '0' && rest.at[rest.len - 1] <= '9')
        rest.len--;
    const struct ptop_text digits = ptop_text_slice(*text, rest.len, text->len);
    TRY(digits.len && ptop_text_strip_suffix(&rest, before));
    uint64_t value;
    *out = ptop_text_to_u64(digits, &value) && value < PTOP_NO_ROW ? (uint32_t)value : 0;
    *text = rest;
    return true;
}

static bool is_native_tail(struct ptop_text tail) {
    uint32_t offset;
    if (take_number(&tail, " + ", &offset) || !tail.len)
        return !tail.len;
    return ptop_text_strip_prefix(&tail, " (") && ptop_text_strip_suffix(&tail, ")") &&
           memchr(tail.at, ':', tail.len);
}

bool location_parse_native(struct ptop_text text, struct ptop_text *name,
                           struct ptop_text *library) {
    /* Real names match at the first or second try; the bound keeps a crafted one cheap. */
    enum { MOST_TRIES = 16 };
    static const char opener[] = " (in ";
    size_t at = text.len;
    for (int tries = 0; tries < MOST_TRIES && at > 0; tries++) {
        at = find_back(text, opener, at - 1);
        TRY(at != NOT_FOUND);
        struct ptop_text tail = ptop_text_slice(text, at + strlen(opener), text.len);
        if (ptop_text_split(&tail, ')', library) && tail.at && is_native_tail(tail)) {
            *name = ptop_text_slice(text, 0, at);
            ptop_text_strip_prefix(name, "non-virtual thunk to ");
            return true;
        }
    }
    return false;
}

static bool take_position(struct ptop_text *text, struct script_location *out) {
    TRY(take_number(text, ":", &out->line) && text->len);
    struct ptop_text shorter = *text;
    uint32_t line;
    if (take_number(&shorter, ":", &line) && shorter.len) {
        *text = shorter;
        out->column = out->line;
        out->line = line;
    }
    return true;
}

bool location_parse_script(struct ptop_text text, struct script_location *out) {
    *out = (struct script_location){.name = {"", 0}, .source = PTOP_NO_ROW};
    TRY(!ptop_text_strip_suffix(&text, "]") || take_number(&text, "[", &out->source));
    const bool is_named = ptop_text_strip_suffix(&text, ")");
    TRY(take_position(&text, out));
    out->url = text;
    if (is_named) {
        const size_t at = text.len < 3 ? NOT_FOUND : find_back(text, " (", text.len - 3);
        TRY(at != NOT_FOUND);
        out->name = ptop_text_slice(text, 0, at);
        out->url = ptop_text_slice(text, at + 2, text.len);
    }
    /* A loader writes "itself -> the script". */
    const size_t arrow = find_back(out->url, " -> ", out->url.len);
    if (arrow != NOT_FOUND)
        out->url = ptop_text_slice(out->url, arrow + 4, out->url.len);
    return true;
}

static bool take_word(struct ptop_text *text) {
    size_t len = 0;
    while (len < text->len && ptop_is_word_byte(text->at[len]))
        len++;
    *text = ptop_text_slice(*text, len, text->len);
    return len > 0;
}

static bool names_dom_member(struct ptop_text text) {
    return take_word(&text) &&
           (ptop_text_is(text, " constructor") ||
            (ptop_text_strip_prefix(&text, ".") && take_word(&text) && !text.len));
}

bool location_parse_old_label(struct ptop_text *text) {
    struct ptop_text accessed = *text;
    return ptop_text_strip_prefix(text, "AutoEntryScript ") || names_dom_member(*text) ||
           ((ptop_text_strip_prefix(&accessed, "get ") ||
             ptop_text_strip_prefix(&accessed, "set ")) &&
            names_dom_member(accessed));
}

/* The host and port of a URL of this scheme, without a user's name or password. */
static bool find_host(struct ptop_text url, const char *scheme, struct ptop_text *host) {
    TRY(ptop_text_strip_prefix(&url, scheme));
    size_t start = 0, end = 0;
    for (; end < url.len && !strchr("/?#", url.at[end]); end++)
        start = url.at[end] == '@' ? end + 1 : start;
    *host = ptop_text_slice(url, start, end);
    return host->len > 0;
}

static bool name_extension(const struct ptop_profile *profile, struct ptop_text host,
                           const struct table *extensions, struct ptop_buffer *name,
                           struct ptop_error *err) {
    enum { MOST_EXTENSIONS = 256 }; /* bounds the search, which each script repeats */
    EACH_ROW(row, extensions, err) {
        if (row.index == MOST_EXTENSIONS)
            break;
        struct ptop_text own;
        if (find_host(ptop_string_text(profile, row_text(row, EXTENSION_URL)), "moz-extension://",
                      &own) &&
            ptop_text_equal(own, host))
            return ptop_buffer_printf(name, err, "Extension \"%s\" (ID: %s)",
                                      ptop_string(profile, row_text(row, EXTENSION_NAME)),
                                      ptop_string(profile, row_text(row, EXTENSION_ID)));
    }
    return true;
}

static bool name_resource(const struct ptop_profile *profile, struct ptop_text url,
                          const struct table *extensions, struct ptop_buffer *name,
                          enum ptop_resource_type *type, struct ptop_error *err) {
    static const struct {
        const char *prefix, *default_port;
    } schemes[] = {{"http://", ":80"}, {"https://", ":443"}, {"moz-extension://", NULL}};
    for (size_t i = 0; i < PTOP_COUNT(schemes); i++) {
        struct ptop_text host;
        if (!find_host(url, schemes[i].prefix, &host))
            continue;
        if (schemes[i].default_port)
            ptop_text_strip_suffix(&host, schemes[i].default_port);
        else
            TRY(name_extension(profile, host, extensions, name, err));
        *type = name->len ? PTOP_RESOURCE_ADDON : PTOP_RESOURCE_WEB_HOST;
        return name->len || (ptop_buffer_append(name, ptop_text_of(schemes[i].prefix), err) &&
                             ptop_buffer_append(name, host, err));
    }
    *type = PTOP_RESOURCE_URL;
    return ptop_buffer_append(name, url, err);
}

bool location_intern_resource(struct ptop_profile *profile, struct ptop_text url,
                              const struct table *extensions, ptop_resource_id *out,
                              struct ptop_error *err) {
    struct ptop_buffer name = {0};
    enum ptop_resource_type type;
    ptop_string_id id;
    const bool ok = name_resource(profile, url, extensions, &name, &type, err) &&
                    ptop_intern_string(profile, ptop_buffer_text(&name), &id, err) &&
                    ptop_intern_resource(profile, id, type, out, err);
    ptop_buffer_free(&name);
    return ok;
}
