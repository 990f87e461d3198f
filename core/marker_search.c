#include "core/marker_search.h"

#include "core/search.h"

struct term {
    struct ptop_text whole, key, value; /* no key: a plain term */
    bool excludes;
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
                         ptop_text_slice(rest, len + 1, rest.len), excludes};
}

static bool hits(const struct term *term, struct ptop_text key, struct ptop_text text) {
    if (term->key.len && term->key.len == key.len && ptop_text_contains(key, term->key) &&
        ptop_text_contains(text, term->value))
        return true;
    /* "ns::Paint" and "https://host" look like keys, and are meant as text. */
    return !term->excludes && ptop_text_contains(text, term->whole);
}

static bool hits_marker(const struct ptop_profile *profile, const struct ptop_marker *marker,
                        const struct ptop_fields *fields, const struct term *term) {
    if (hits(term, ptop_text_of("name"), ptop_string_text(profile, marker->name)) ||
        hits(term, ptop_text_of("cat"),
             ptop_text_of(ptop_category_name(profile, marker->category))) ||
        hits(term, ptop_text_of("type"), fields->type))
        return true;
    for (uint32_t i = 0; i < fields->list.len && fields->list.at[i].in_schema; i++)
        if (hits(term, fields->list.at[i].key, fields->list.at[i].text))
            return true;
    return false;
}

bool ptop_marker_matches(const struct ptop_profile *profile, const struct ptop_thread *thread,
                         const struct ptop_marker *marker, struct ptop_text search,
                         struct ptop_fields *scratch, bool *out, struct ptop_error *err) {
    TRY(ptop_marker_read_fields(profile, thread, marker, scratch, err));
    bool asked = false, found = false, excluded = false;
    for (struct ptop_text text; ptop_search_next_term(&search, &text);) {
        const struct term term = parse_term(text);
        const bool hit = hits_marker(profile, marker, scratch, &term);
        asked |= !term.excludes;
        found |= hit && !term.excludes;
        excluded |= hit && term.excludes;
    }
    *out = (found || !asked) && !excluded;
    return true;
}
