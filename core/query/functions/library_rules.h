/* core/query/functions/library_rules.h: the names and paths by which the standard libraries,
 * runtimes and installed packages of each language are known. */
#ifndef PTOP_CORE_QUERY_FUNCTIONS_LIBRARY_RULES_H
#define PTOP_CORE_QUERY_FUNCTIONS_LIBRARY_RULES_H

#include "core/base/text.h"

/* A source file. */
bool ptop_is_library_file(const char *path);
/* An executable or a shared library, by its name alone. */
bool ptop_is_runtime_binary(const char *name);
/* The same, by where it is installed. */
bool ptop_is_installed_binary(const char *path);

/* Go's package names are common words, so without a file they count only in a Go program. */
bool ptop_is_library_package(struct ptop_text package, bool is_go);
/* A function. Both texts end in a NUL; the file may be empty. */
bool ptop_is_library_name(struct ptop_text name, struct ptop_text file, bool is_go_program);

#endif
