/* tui/text/source_code.h: tells source code from other files, which may hold secrets. */
#ifndef PTOP_TUI_TEXT_SOURCE_CODE_H
#define PTOP_TUI_TEXT_SOURCE_CODE_H

#include "core/base/text.h"

/* Whether the path has the extension of a programming language, or the text starts with "#!".
 * Resolve symbolic links first: a link may have any name. */
bool is_source_code(const char *path, struct ptop_text contents);

#endif
