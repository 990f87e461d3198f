#include "core/query/functions/name_words.h"

static bool is_name_byte(char c) {
    return ptop_is_word_byte(c) || c == '$' || c == '~' || (unsigned char)c >= 0x80;
}

static struct ptop_text rest_of(const struct ptop_word_reader *reader) {
    return ptop_text_slice(reader->name, reader->at, reader->name.len);
}

static bool take_prefix(struct ptop_word_reader *reader, const char *prefix) {
    struct ptop_text rest = rest_of(reader);
    TRY(ptop_text_strip_prefix(&rest, prefix));
    reader->at = reader->name.len - rest.len;
    return true;
}

/* A group that is never closed reaches to the end. */
static void skip_group(struct ptop_word_reader *reader) {
    const char *name = reader->name.at, open = name[reader->at];
    const char close = strchr("<>()[]", open)[1];
    size_t depth = 0;
    do {
        const char c = name[reader->at++];
        depth += c == open;
        depth -= c == close && name[reader->at - 2] != '-';
    } while (depth && reader->at < reader->name.len);
}

/* Brackets that directly follow a word hold its arguments. */
static void skip_arguments(struct ptop_word_reader *reader) {
    while (reader->at < reader->name.len) {
        const char c = reader->name.at[reader->at];
        if (c != '<' && c != '(' && c != '[')
            return;
        skip_group(reader);
        if (c == '(') {
            reader->is_past_parameters = true;
            take_prefix(reader, " const");
        }
    }
}

static void take_operator_symbol(struct ptop_word_reader *reader) {
    if (take_prefix(reader, "()"))
        return;
    while (reader->at < reader->name.len && strchr("<>=!+-*/%^[]&|,", reader->name.at[reader->at]))
        reader->at++;
}

bool ptop_name_next_word(struct ptop_word_reader *reader, struct ptop_word *out) {
    const struct ptop_text name = reader->name;
    out->follows_space = false;
    for (; reader->at < name.len && !is_name_byte(name.at[reader->at]); reader->at++) {
        const char c = name.at[reader->at];
        out->follows_space |= c == ' ' && !reader->open_brackets;
        reader->open_brackets += c == '<' || c == '(' || c == '{';
        reader->open_brackets -= reader->open_brackets && (c == '>' || c == ')' || c == '}');
    }
    const size_t start = reader->at;
    while (reader->at < name.len && is_name_byte(name.at[reader->at]))
        reader->at++;
    if (ptop_text_is(ptop_text_slice(name, start, reader->at), "operator"))
        take_operator_symbol(reader);
    out->text = ptop_text_slice(name, start, reader->at);
    if (!out->text.len)
        return false;
    /* Rust puts "::" before a function's type arguments, but also before <impl Trait for T>. */
    struct ptop_text rest = rest_of(reader);
    if (!is_name_byte(name.at[reader->at - 1]) && ptop_text_strip_prefix(&rest, " <"))
        reader->at++; /* as in "operator<< <char>" */
    else if (ptop_text_strip_prefix(&rest, "::<") && !ptop_text_strip_prefix(&rest, "impl "))
        reader->at += strlen("::");
    skip_arguments(reader);
    return true;
}

struct ptop_text ptop_name_outer_scope(struct ptop_text name) {
    struct ptop_text scope = {"", 0}, previous = {"", 0};
    if (!memchr(name.at, ':', name.len))
        return scope;
    struct ptop_word_reader reader = {.name = name};
    for (struct ptop_word word; !reader.is_past_parameters && ptop_name_next_word(&reader, &word);
         previous = word.text) {
        if (word.follows_space && !ptop_text_is(previous, "operator"))
            scope.len = 0;
        struct ptop_text rest = rest_of(&reader);
        if (!scope.len && !reader.is_past_parameters && ptop_text_strip_prefix(&rest, "::"))
            scope = word.text;
    }
    return scope;
}
