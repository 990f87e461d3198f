/* tui/text/shorten.h: a function's name in less room. */
#ifndef PTOP_TUI_TEXT_SHORTEN_H
#define PTOP_TUI_TEXT_SHORTEN_H

#include "core/base/text.h"

struct short_name {
    char bytes[2048];
};

/* Until the name fits, takes away template arguments, parameters, the folders of a path at its end,
 * the paths and the trait of a Rust type, and then leading namespaces.
 * What is left may still be too wide. The result lies in `name` or in `storage`. */
struct ptop_text shorten_name(struct ptop_text name, int width, struct short_name *storage);

#endif
