#include "importers/symbols/jit_names.h"

#include "core/model/builder.h"
#include "importers/symbols/origin.h"

struct meaning {
    enum ptop_origin origin;
    struct ptop_text class, name, file;
    uint32_t line, column;
};

static const char *find(struct ptop_text text, const char *part) {
    return memmem(text.at, text.len, part, strlen(part));
}

static struct ptop_text before(struct ptop_text text, const char *at) {
    return ptop_text_slice(text, 0, (size_t)(at - text.at));
}

static struct ptop_text after(struct ptop_text text, const char *at) {
    return ptop_text_slice(text, (size_t)(at - text.at) + 1, text.len);
}

/* Takes ":14" off the end. */
static bool strip_number(struct ptop_text *text, uint32_t *out) {
    const char *colon = memrchr(text->at, ':', text->len);
    uint64_t number;
    TRY(colon && ptop_text_to_u64(after(*text, colon), &number) && number <= UINT32_MAX);
    *text = before(*text, colon);
    *out = (uint32_t)number;
    return true;
}

/* The mark of the tier. A quote may follow for code that is made for one closure, and an "o" may
 * lead for code that is entered in the middle of a loop. */
static void strip_tier(struct ptop_text *text) {
    const size_t mark = text->len > 1 && text->at[0] == 'o';
    if (text->len > mark && text->at[mark] && strchr("~^+*", text->at[mark])) {
        *text = ptop_text_slice(*text, mark + 1, text->len);
        ptop_text_strip_prefix(text, "'");
    }
}

/* Both a function's name and a path may hold spaces. */
static const char *space_before_file(struct ptop_text text) {
    static const char *const starts[] = {" file://", " /"};
    for (size_t i = 0; i < PTOP_COUNT(starts); i++)
        if (find(text, starts[i]))
            return find(text, starts[i]);
    return memrchr(text.at, ' ', text.len);
}

/* V8 writes "KIND:TIERname file:line:column". */
static bool read_v8(struct ptop_text text, struct meaning *out) {
    static const char *const kinds[] = {
        "JS:", "LazyCompile:", "Function:", "Script:", "InterpretedFunction:", "Eval:"};
    size_t kind = 0;
    while (kind < PTOP_COUNT(kinds) && !ptop_text_strip_prefix(&text, kinds[kind]))
        kind++;
    TRY(kind < PTOP_COUNT(kinds));
    strip_tier(&text);
    *out = (struct meaning){PTOP_ORIGIN_JAVASCRIPT, .name = text, .file = ptop_text_of("")};
    const char *space = space_before_file(text);
    if (space) {
        out->name = before(text, space);
        out->file = after(text, space);
    }
    if (strip_number(&out->file, &out->line)) {
        const uint32_t last = out->line;
        out->column = strip_number(&out->file, &out->line) ? last : 0;
    }
    ptop_text_strip_prefix(&out->file, "file://");
    if (!out->name.len)
        out->name = ptop_text_of("(anonymous)");
    return true;
}

/* HotSpot writes "TYPE package.Class.method(TYPE, TYPE)". */
static bool read_java(struct ptop_text text, struct meaning *out) {
    const char *space = memchr(text.at, ' ', text.len), *open = memchr(text.at, '(', text.len);
    TRY(space && open && space < open && text.at[text.len - 1] == ')' &&
        !memchr(text.at, ':', text.len));
    const struct ptop_text whole = after(before(text, open), space);
    const char *dot = memrchr(whole.at, '.', whole.len);
    TRY(dot && dot != whole.at && dot + 1 != open && !memchr(whole.at, ' ', whole.len));
    *out = (struct meaning){PTOP_ORIGIN_JAVA, before(whole, dot), after(whole, dot),
                            .file = ptop_text_of("")};
    return true;
}

bool ptop_java_name(struct ptop_text class, struct ptop_text method, struct ptop_buffer *out,
                    struct ptop_error *err) {
    /* The name of a lambda's class ends with its address, which is new in each run. */
    const char *address = find(class, "+0x") ? find(class, "+0x") : find(class, "/0x");
    const size_t start = out->len;
    TRY(ptop_buffer_append(out, address ? before(class, address) : class, err));
    for (size_t i = start; i < out->len; i++)
        if (out->at[i] == '/')
            out->at[i] = '.';
    return ptop_buffer_append(out, ptop_text_of("."), err) && ptop_buffer_append(out, method, err);
}

bool ptop_intern_jit_name(struct ptop_profile *profile, struct ptop_text name,
                          struct ptop_location *location, struct ptop_error *err) {
    struct meaning meaning;
    if (!read_v8(name, &meaning) && !read_java(name, &meaning))
        meaning = (struct meaning){PTOP_ORIGIN_JIT, .name = name, .file = ptop_text_of("")};
    struct ptop_function function = {
        .line = meaning.line, .column = meaning.column, .flags = ptop_origin_flags(meaning.origin)};
    struct ptop_buffer joined = {0};
    const bool ok =
        (!meaning.class.len || ptop_java_name(meaning.class, meaning.name, &joined, err)) &&
        ptop_intern_string(profile, joined.len ? ptop_buffer_text(&joined) : meaning.name,
                           &function.name, err) &&
        ptop_intern_string(profile, meaning.file, &function.file, err) &&
        ptop_intern_function(profile, &function, &location->function, err) &&
        ptop_intern_origin(profile, meaning.origin, &location->category, err);
    ptop_buffer_free(&joined);
    return ok;
}
