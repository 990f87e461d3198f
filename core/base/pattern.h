/* core/base/pattern.h: POSIX extended regular expressions, with limits that make it safe to compile
 * one that comes from a file or a link. */
#ifndef PTOP_CORE_BASE_PATTERN_H
#define PTOP_CORE_BASE_PATTERN_H

#include <regex.h>

#include "core/base/text.h"

enum { PTOP_LONGEST_PATTERN = 4096 };

/* A zeroed pattern matches nothing. */
struct ptop_pattern {
    regex_t regex;
    bool is_compiled;
};

/* Whether the text has the form /EXPRESSION/. */
static inline bool ptop_is_pattern(struct ptop_text text) {
    return text.len > 2 && text.at[0] == '/' && text.at[text.len - 1] == '/';
}

/* The expression between the slashes of such a text. */
static inline struct ptop_text ptop_pattern_expression(struct ptop_text text) {
    return ptop_text_slice(text, 1, text.len - 1);
}

/* An expression that is invalid or beyond the limits is PTOP_E_QUERY, and leaves *out zeroed. */
bool ptop_pattern_compile(struct ptop_text expression, struct ptop_pattern *out,
                          struct ptop_error *err);
/* The same, but only a lack of memory is a failure. */
bool ptop_pattern_compile_if_valid(struct ptop_text expression, struct ptop_pattern *out,
                                   struct ptop_error *err);
/* Fails if the text has the form of a pattern, but cannot be compiled. */
bool ptop_pattern_check(struct ptop_text text, struct ptop_error *err);
bool ptop_pattern_matches(const struct ptop_pattern *pattern, const char *text);
void ptop_pattern_free(struct ptop_pattern *pattern); /* leaves it zeroed */

#endif
