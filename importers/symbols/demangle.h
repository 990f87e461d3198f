/* importers/symbols/demangle.h: from a linker's name for a function to a programmer's. */
#ifndef PTOP_IMPORTERS_SYMBOLS_DEMANGLE_H
#define PTOP_IMPORTERS_SYMBOLS_DEMANGLE_H

#include "core/base/text.h"

/* A name that would be longer stays mangled. */
enum { PTOP_LONGEST_DEMANGLED = 64 << 10 };

/* Whether it starts as a C++ or Rust name does. */
bool ptop_is_mangled(const char *symbol);
/* Whether it is a Rust name as a C++ demangler leaves it, with escapes such as $LT$ or a hash. */
bool ptop_is_half_demangled(const char *symbol);

/* Appends the name, without a symbol version or the suffix of a compiler's clone. */
bool ptop_demangle(const char *symbol, struct ptop_buffer *out, struct ptop_error *err);

/* A demangled C++ name as perf spells it, without its parameters and its result's type. */
struct ptop_text ptop_without_signature(struct ptop_text name);

#endif
