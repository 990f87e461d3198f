#include "importers/symbols/demangle.h"

#include <setjmp.h>
#include <stdlib.h>

#include "core/array.h"

/* Without this, libiberty's header declares a basename that clashes with libc's. */
#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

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
    if (rust_demangle_callback(mangled, DMGL_NO_OPTS, spell, out))
        return true;
    out->len = 0;
    return cplus_demangle_v3_callback(mangled, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP, spell, out);
}

bool ptop_demangle(const char *symbol, struct ptop_buffer *out, struct ptop_error *err) {
    struct ptop_text name = {symbol, strcspn(symbol, "@")};
    while (strip_clone_suffix(&name))
        continue;
    if (!name.len || !ptop_is_mangled(symbol))
        return ptop_buffer_append(out, name.len ? name : ptop_text_of(symbol), err);
    char *mangled = ptop_text_copy(name, err);
    TRY(mangled);
    struct spelling plain;
    if (try_to_demangle(mangled, &plain) && plain.len)
        name = (struct ptop_text){plain.at, plain.len};
    free(mangled);
    return ptop_buffer_append(out, name, err);
}
