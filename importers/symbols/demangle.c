#include "importers/symbols/demangle.h"

#include <setjmp.h>
#include <stdlib.h>

#include "core/base/array.h"

/* Without this, libiberty's header declares a basename that clashes with libc's. */
#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/* libiberty has this since binutils 2.34. The call of rust_demangle brings it into the link. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
extern int rust_demangle_callback(const char *, int, demangle_callbackref, void *)
    __attribute__((weak));

bool ptop_is_mangled(const char *symbol) {
    return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

/* The number is required where compilers write one, because Go has dots in ordinary names. */
static bool strip_clone_suffix(struct ptop_text *name) {
    static const char *const numbered[] = {".constprop.", ".isra.",   ".part.",
                                           ".cold.",      ".clone.",  ".lto_priv.",
                                           ".llvm.",      ".__uniq.", ".specialized."};
    if (ptop_text_strip_suffix(name, ".cold") || ptop_text_strip_suffix(name, ".localalias"))
        return true;
    struct ptop_text rest = *name;
    while (rest.len && rest.at[rest.len - 1] >= '0' && rest.at[rest.len - 1] <= '9')
        rest.len--;
    for (size_t i = 0; i < PTOP_COUNT(numbered); i++) {
        if (ptop_text_strip_suffix(&rest, numbered[i])) {
            *name = rest;
            return true;
        }
    }
    return false;
}

/* A mangled name can refer to its own parts, and so double in length with every few bytes. */
struct spelling {
    char at[PTOP_LONGEST_DEMANGLED];
    size_t len;
    jmp_buf too_long;
};

static void spell(const char *piece, size_t len, void *context) {
    struct spelling *spelling = context;
    if (len > sizeof spelling->at - spelling->len)
        longjmp(spelling->too_long, 1);
    if (len) /* an empty piece may be NULL */
        memcpy(spelling->at + spelling->len, piece, len);
    spelling->len += len;
}

static bool try_to_demangle(const char *mangled, struct spelling *out) {
    if (setjmp(out->too_long))
        return false;
    /* Rust goes first: its older names are valid C++ names too, with a hash at the end. */
    out->len = 0;
    if (rust_demangle_callback && rust_demangle_callback(mangled, DMGL_NO_OPTS, spell, out))
        return true;
    out->len = 0;
    TRY(cplus_demangle_v3_callback(mangled, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP, spell, out));
    /* The older function has no limit, but its result is no longer than that of C++. */
    char *rust = rust_demangle_callback ? NULL : rust_demangle(mangled, DMGL_NO_OPTS);
    if (rust && strlen(rust) <= out->len)
        memcpy(out->at, rust, out->len = strlen(rust));
    free(rust);
    return true;
}

/* The hash that ends a Rust name differs from build to build. */
static bool strip_rust_hash(struct ptop_text *name) {
    enum { DIGITS = 16 };
    TRY(name->len > DIGITS + strlen("::h"));
    struct ptop_text rest = ptop_text_slice(*name, 0, name->len - DIGITS);
    TRY(ptop_text_strip_suffix(&rest, "::h") &&
        strspn(name->at + name->len - DIGITS, "0123456789abcdef") >= DIGITS);
    *name = rest;
    return true;
}

static struct ptop_text without_suffixes(const char *symbol) {
    struct ptop_text name = {symbol, strcspn(symbol, "@")};
    while (strip_clone_suffix(&name))
        continue;
    return name;
}

/* Java and Scala have dollars in ordinary names, so a dollar alone says nothing. */
bool ptop_is_half_demangled(const char *symbol) {
    if (strstr(symbol, "$LT$") || strstr(symbol, "$u7b$$u7b$"))
        return true;
    TRY(strstr(symbol, "::h"));
    struct ptop_text name = without_suffixes(symbol);
    return strip_rust_hash(&name);
}

/* libiberty undoes Rust's escapes only in a mangled name, and only if that ends in a hash. */
static bool mangle_again(struct ptop_text path, struct ptop_buffer *out, struct ptop_error *err) {
    TRY(ptop_buffer_append(out, ptop_text_of("_ZN"), err));
    while (path.len) {
        const char *end = memmem(path.at, path.len, "::", 2);
        const struct ptop_text part = {path.at, end ? (size_t)(end - path.at) : path.len};
        TRY(ptop_buffer_printf(out, err, "%zu", part.len) && ptop_buffer_append(out, part, err));
        path = ptop_text_slice(path, end ? part.len + 2 : part.len, path.len);
    }
    return ptop_buffer_append(out, ptop_text_of("17h0123456789abcdefE"), err);
}

bool ptop_demangle(const char *symbol, struct ptop_buffer *out, struct ptop_error *err) {
    struct ptop_text name = without_suffixes(symbol);
    const bool is_mangled = ptop_is_mangled(symbol);
    if (!name.len || !(is_mangled || ptop_is_half_demangled(symbol)))
        return ptop_buffer_append(out, name.len ? name : ptop_text_of(symbol), err);
    strip_rust_hash(&name);
    if (!is_mangled && !memchr(name.at, '$', name.len) && !memmem(name.at, name.len, "..", 2))
        return ptop_buffer_append(out, name, err);
    struct ptop_buffer mangled = {0};
    struct spelling plain;
    const bool ok =
        is_mangled ? ptop_buffer_append(&mangled, name, err) : mangle_again(name, &mangled, err);
    if (ok && try_to_demangle(mangled.at, &plain) && plain.len) {
        name = (struct ptop_text){plain.at, plain.len};
        /* A name that is no Rust after all is read as C++, which keeps the hash. */
        ptop_text_strip_suffix(&name, "::h0123456789abcdef");
    }
    ptop_buffer_free(&mangled);
    return ok && ptop_buffer_append(out, name, err);
}

/* The last such byte outside all brackets, or the length if there is none. */
static size_t find_outermost(struct ptop_text name, char wanted) {
    int depth = 0;
    for (size_t i = name.len; i-- > 0;) {
        depth += (name.at[i] == ')') - (name.at[i] == '(');
        if (wanted != '(')
            depth += (name.at[i] == '>') - (name.at[i] == '<');
        if (depth == 0 && name.at[i] == wanted)
            return i;
    }
    return name.len;
}

struct ptop_text ptop_without_signature(struct ptop_text name) {
    static const char *const qualifiers[] = {" &&", " &", " volatile", " const"};
    struct ptop_text bare = name;
    for (size_t i = 0; i < sizeof qualifiers / sizeof *qualifiers; i++)
        ptop_text_strip_suffix(&bare, qualifiers[i]);
    if (!bare.len || bare.at[bare.len - 1] != ')')
        return name;
    bare.len = find_outermost(bare, '(');
    struct ptop_text rest = bare;
    const bool is_call_operator = ptop_text_strip_suffix(&rest, "operator") &&
                                  (!rest.len || !ptop_is_word_byte(rest.at[rest.len - 1]));
    if (!bare.len || is_call_operator)
        return name;
    /* Only a template's name has its result's type. An operator's own name may hold a blank. */
    const size_t blank = bare.at[bare.len - 1] == '>' ? find_outermost(bare, ' ') : bare.len;
    rest = ptop_text_slice(bare, 0, blank);
    if (blank == bare.len || memmem(rest.at, rest.len, "operator", strlen("operator")) ||
        ptop_text_strip_suffix(&rest, ")"))
        return bare;
    return ptop_text_slice(bare, blank + 1, bare.len);
}
