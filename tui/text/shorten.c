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
        if (c == ':' && name.at[at + 1] == ':' && at + 2 < name.len)
            return at + 2;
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

struct ptop_text shorten_name(struct ptop_text name, int width, struct short_name *storage) {
    if (fits(name, width))
        return name;
    name = without_groups(name, '<', '>', storage);
    if (!fits(name, width))
        name = without_groups(name, '(', ')', storage);
    while (!fits(name, width)) {
        const size_t end = namespace_end(name);
        if (!end)
            break;
        name = ptop_text_slice(name, end, name.len);
    }
    return name;
}
