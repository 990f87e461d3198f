#include "tui/text/shorten.h"

#include <ctype.h>

#include "tui/text/cells.h"

static bool is_name_byte(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           (unsigned char)c >= 0x80;
}

/* The length of the symbol, if the text before `at` ends in "operator". */
static size_t operator_symbol(struct ptop_text name, size_t at) {
    struct ptop_text before = ptop_text_slice(name, 0, at);
    if (!ptop_text_strip_suffix(&before, "operator"))
        return 0;
    if (at + 1 < name.len && name.at[at] == '(' && name.at[at + 1] == ')')
        return 2;
    size_t length = 0;
    while (at + length < name.len && length < 3 && strchr("<>=!+-*/[]&|", name.at[at + length]))
        length++;
    return length;
}

/* The place after the bracket that closes the one at `at`, or 0 if none does. */
static size_t group_end(struct ptop_text name, size_t at, char close) {
    const char open = name.at[at];
    size_t depth = 0;
    for (size_t i = at; i < name.len; i++) {
        if (name.at[i] == open)
            depth++;
        else if (name.at[i] == close && name.at[i - 1] != '-' && --depth == 0)
            return i + 1;
    }
    return 0;
}

/* Removes the groups that directly follow a name, which spares "(anonymous namespace)" and Rust's
 * "<T as Trait>". `name` may lie in `storage`. */
static struct ptop_text without_groups(struct ptop_text name, char open, char close,
                                       struct short_name *storage) {
    struct short_name kept;
    size_t len = 0, symbol_end = 0;
    bool balanced = true;
    for (size_t at = 0; at < name.len && len < sizeof kept.bytes;) {
        const size_t symbol = operator_symbol(name, at);
        if (symbol)
            symbol_end = at + symbol;
        if (balanced && name.at[at] == open && at > 0 && at >= symbol_end &&
            (at == symbol_end || is_name_byte(name.at[at - 1]))) {
            const size_t end = group_end(name, at, close);
            balanced = end != 0;
            if (balanced) {
                struct ptop_text rest = ptop_text_slice(name, end, name.len);
                if (open == '(')
                    ptop_text_strip_prefix(&rest, " const");
                at = name.len - rest.len;
                continue;
            }
        }
        kept.bytes[len++] = name.at[at++];
    }
    memcpy(storage->bytes, kept.bytes, len);
    return (struct ptop_text){storage->bytes, len};
}

/* LIB+0xOFFSET, the name of code that has no symbol. */
static bool is_library_offset(struct ptop_text name) {
    struct ptop_text head = name;
    while (head.len && isxdigit((unsigned char)head.at[head.len - 1]))
        head.len--;
    return head.len < name.len && ptop_text_strip_suffix(&head, "+0x");
}

/* Whether nothing but parts such as {{closure}} and {lambda()#1}::operator() is left. */
static bool is_nameless(struct ptop_text rest) {
    ptop_text_strip_suffix(&rest, "::operator()");
    return rest.len > 0 && rest.at[rest.len - 1] == '}';
}

/* The place after the first namespace, or 0. In a name without spaces, paths and packages count
 * too; the last dot stays, since it may begin a file's extension. */
static size_t namespace_end(struct ptop_text name) {
    const bool dots_divide = !is_library_offset(name);
    const bool is_phrase = memchr(name.at, ' ', name.len) != NULL;
    int depth = 0;
    for (size_t at = 0; at + 1 < name.len; at++) {
        const char c = name.at[at];
        depth += (c == '<' || c == '(' || c == '{') - (c == '>' || c == ')' || c == '}');
        if (depth > 0)
            continue;
        /* A closure has no name but that of its function. */
        if (c == ':' && name.at[at + 1] == ':' && at + 2 < name.len)
            return name.at[at + 2] == '{' && is_nameless(ptop_text_slice(name, at + 2, name.len))
                       ? 0
                       : at + 2;
        if (!is_phrase && is_name_byte(name.at[at + 1]) &&
            (c == '/' ||
             (c == '.' && dots_divide && memchr(name.at + at + 1, '.', name.len - at - 1))))
            return at + 1;
    }
    return 0;
}

static bool fits(struct ptop_text text, int width) {
    return cells_prefix(text, width).len == text.len;
}

/* `name` lies in the storage. */
static struct ptop_text cut_out(struct ptop_text name, size_t from, size_t to,
                                struct short_name *storage) {
    char *bytes = storage->bytes + (name.at - storage->bytes);
    memmove(bytes + from, bytes + to, name.len - to);
    return (struct ptop_text){bytes, name.len - (to - from)};
}

/* Where a path or a URL begins that follows the name, as in "render@/src/a.js"; else the end. */
static size_t path_start(struct ptop_text name) {
    const char *slash = memchr(name.at, '/', name.len);
    if (!slash || operator_symbol(name, (size_t)(slash - name.at)))
        return name.len;
    for (size_t at = (size_t)(slash - name.at); at > 1; at--)
        if (strchr(" @(", name.at[at - 1]))
            return at;
    return slash > name.at + 1 && slash[-1] == ':' && slash[1] != '/' ? (size_t)(slash - name.at)
                                                                      : name.len;
}

static struct ptop_text without_folders(struct ptop_text name, struct short_name *storage) {
    const size_t start = path_start(name);
    const char *last =
        name.len - start > 1 ? memrchr(name.at + start, '/', name.len - start - 1) : NULL;
    return last ? cut_out(name, start, (size_t)(last + 1 - name.at), storage) : name;
}

/* In Rust, the place of the bracket in "<T as Trait>::f" or "m::<impl Trait for T>::f". */
static bool find_implementation(struct ptop_text name, size_t *open, size_t *end) {
    const char *bracket = memchr(name.at, '<', name.len);
    TRY(bracket && (bracket == name.at || bracket[-1] == ':'));
    *open = (size_t)(bracket - name.at);
    *end = group_end(name, *open, '>');
    return *end && *end + 2 < name.len && name.at[*end] == ':';
}

/* "<a::T as b::Trait>::f" becomes "<T as Trait>::f". */
static struct ptop_text without_inner_paths(struct ptop_text name, struct short_name *storage) {
    size_t open, end;
    if (!find_implementation(name, &open, &end))
        return name;
    for (size_t at = open + 1, word = at; at + 1 < end;) {
        if (name.at[at] == ':' && name.at[at + 1] == ':' && word < at) {
            name = cut_out(name, word, at + 2, storage);
            end -= at + 2 - word;
            at = word;
        } else if (!is_name_byte(name.at[at++])) {
            word = at;
        }
    }
    return name;
}

/* And that becomes "T::f". */
static struct ptop_text without_trait(struct ptop_text name, struct short_name *storage) {
    size_t open, end;
    if (!find_implementation(name, &open, &end))
        return name;
    struct ptop_text type = ptop_text_slice(name, open + 1, end - 1);
    const bool is_impl = ptop_text_strip_prefix(&type, "impl ");
    const char *word = is_impl ? " for " : " as ",
               *found = memmem(type.at, type.len, word, strlen(word));
    const size_t first = (size_t)((found && is_impl ? found + strlen(word) : type.at) - name.at);
    const size_t last = found && !is_impl ? (size_t)(found - name.at) : end - 1;
    return cut_out(cut_out(name, last, end, storage), 0, first, storage);
}

struct ptop_text shorten_name(struct ptop_text name, int width, struct short_name *storage) {
    static struct ptop_text (*const steps[])(struct ptop_text, struct short_name *) = {
        without_folders, without_inner_paths, without_trait};
    if (fits(name, width))
        return name;
    name = without_groups(name, '<', '>', storage);
    if (!fits(name, width))
        name = without_groups(name, '(', ')', storage);
    /* Of a name that is followed by a path, only the name itself has namespaces. */
    size_t head = path_start(name);
    const bool has_path = head < name.len;
    for (size_t i = 0; i < sizeof steps / sizeof *steps && !fits(name, width); i++)
        name = has_path && i > 0 ? name : steps[i](name, storage);
    for (size_t end; !fits(name, width) &&
                     (end = namespace_end(ptop_text_slice(name, 0, has_path ? head : name.len)));
         head -= end)
        name = ptop_text_slice(name, end, name.len);
    return name;
}
