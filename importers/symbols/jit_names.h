/* importers/symbols/jit_names.h: what the names in a JIT map mean. A runtime spells a function in
 * a new way each time that it compiles it; here all of those become one function. */
#ifndef PTOP_IMPORTERS_SYMBOLS_JIT_NAMES_H
#define PTOP_IMPORTERS_SYMBOLS_JIT_NAMES_H

#include "core/model/profile.h"

/* Sets the location's function and category, from a name such as "JS:*heavy /a.js:14:15" or
 * "void Shares.heavy(long)". A name of any other form stays as it is, in the category JIT. */
bool ptop_intern_jit_name(struct ptop_profile *profile, struct ptop_text name,
                          struct ptop_location *location, struct ptop_error *err);

/* Appends "java.util.HashMap.get". The class's parts may be separated by slashes. */
bool ptop_java_name(struct ptop_text class, struct ptop_text method, struct ptop_buffer *out,
                    struct ptop_error *err);

#endif
