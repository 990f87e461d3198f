#include "core/query/marker_search.h"

struct term {
    struct ptop_text whole, key, value; /* no key: a plain term */
    bool excludes;
    bool is_name; /* `value` is then what stood between the quotes */
};

static struct term parse_term(struct ptop_text whole) {
    struct ptop_text rest = whole;
    const bool excludes = ptop_text_strip_prefix(&rest, "-");
    size_t len = 0;
    while (len < rest.len && ptop_is_word_byte(rest.at[len]))
        len++;
    if (len == 0 || len + 1 >= rest.len || rest.at[len] != ':')
        return (struct term){.whole = whole};
    return (struct term){whole, ptop_text_slice(rest, 0, len),
                         ptop_text_slice(rest, len + 1, rest.len), excludes, false};
}

/* Takes nothing unless the quotes close, and at the end of a term. */
static bool take_name(struct ptop_text *search, struct term *out) {
    struct ptop_text rest = ptop_text_trim(*search);
    const bool excludes = ptop_text_strip_prefix(&rest, "-");
    if (!ptop_text_strip_prefix(&rest, "\""))
        return false;
    size_t end = 0;
    while (end < rest.len &&
           (rest.at[end] != '"' || (end + 1 < rest.len && rest.at[end + 1] == '"')))
        end += rest.at[end] == '"' ? 2 : 1;
    if (end == rest.len)
        return false;
    struct ptop_text after = ptop_text_trim(ptop_text_slice(rest, end + 1, rest.len));
    if (after.len && !ptop_text_strip_prefix(&after, ","))
        return false;
    *out = (struct term){
        .value = ptop_text_slice(rest, 0, end), .excludes = excludes, .is_name = true};
    *search = after;
    return true;
}

static bool next_term(struct ptop_text *search, struct term *out) {
    for (struct ptop_text text; search->at && search->len;) {
        if (take_name(search, out))
            return true;
        if (ptop_text_split(search, ',', &text) && ptop_text_trim(text).len) {
            *out = parse_term(ptop_text_trim(text));
            return true;
        }
    }
    return false;
}

static bool spells(struct ptop_text quoted, struct ptop_text name) {
    size_t at = 0;
    for (size_t i = 0; i < name.len; at += name.at[i++] == '"' ? 2 : 1)
        if (at >= quoted.len || quoted.at[at] != name.at[i])
            return false;
    return at == quoted.len;
}

static bool hits(const struct term *term, struct ptop_text key, struct ptop_text text) {
    if (term->key.len && term->key.len == key.len && ptop_text_contains(key, term->key) &&
        ptop_text_contains(text, term->value))
        return true;
    /* "ns::Paint" and "https://host" look like keys, and are meant as text. */
    return !term->excludes && ptop_text_contains(text, term->whole);
}

static bool hits_heading(const struct ptop_profile *profile, const struct ptop_marker *marker,
                         const struct term *term) {
    const struct ptop_text name = ptop_string_text(profile, marker->name);
    if (term->is_name)
        return spells(term->value, name);
    return hits(term, ptop_text_of("name"), name) ||
           hits(term, ptop_text_of("cat"),
                ptop_text_of(ptop_category_name(profile, marker->category)));
}

/* Where the capture has schemas, they say which fields are worth searching. */
static bool hits_payload(const struct ptop_profile *profile, const struct ptop_fields *fields,
                         const struct term *term) {
    const bool has_schemas = profile->field_schemas.len > 0;
    for (uint32_t i = 0; i < fields->list.len && (!has_schemas || fields->list.at[i].in_schema);
         i++)
        if (hits(term, fields->list.at[i].key, fields->list.at[i].text))
            return true;
    return hits(term, ptop_text_of("type"), fields->type);
}

bool ptop_marker_matches(const struct ptop_profile *profile, const struct ptop_thread *thread,
                         const struct ptop_marker *marker, struct ptop_text search,
                         struct ptop_fields *scratch, bool *out, struct ptop_error *err) {
    bool asked = false, found = false, excluded = false, is_parsed = false;
    for (struct term term; !excluded && next_term(&search, &term);) {
        bool hit = hits_heading(profile, marker, &term);
        if (!hit && !term.is_name) {
            TRY(is_parsed || ptop_marker_read_fields(profile, thread, marker, scratch, err));
            is_parsed = true;
            hit = hits_payload(profile, scratch, &term);
        }
        asked |= !term.excludes;
        found |= hit && !term.excludes;
        excluded = hit && term.excludes;
    }
    *out = (found || !asked) && !excluded;
    return true;
}

bool ptop_marker_spell_name(struct ptop_text name, struct ptop_buffer *out,
                            struct ptop_error *err) {
    TRY(ptop_buffer_append(out, ptop_text_of("\""), err));
    for (struct ptop_text part; ptop_text_split(&name, '"', &part);)
        TRY(ptop_buffer_append(out, part, err) &&
            ptop_buffer_append(out, ptop_text_of(name.at ? "\"\"" : "\""), err));
    return true;
}
