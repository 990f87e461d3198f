#include "core/base/pattern.h"

#include <locale.h>
#include <stdlib.h>

#include "core/base/array.h"

/* regcomp copies a group for each + and {n} after it, so nesting them costs exponential memory. */
enum { MOST_COPIES = 256 };

/* NULL, or why the expression is too expensive. */
static const char *find_excess(const char *expression) {
    if (strlen(expression) > PTOP_LONGEST_PATTERN)
        return "it is longer than 4,096 bytes";
    unsigned long copies = 1;
    for (const char *at = expression; *at && copies <= MOST_COPIES; at++) {
        if (*at == '\\' && at[1]) {
            at++;
            if (*at >= '1' && *at <= '9')
                return "it has a back-reference";
        } else if (*at == '+' && at > expression && strchr(")+*?}", at[-1])) {
            copies *= 2;
        } else if (*at == '{') {
            char *end;
            unsigned long most = strtoul(at + 1, &end, 10);
            if (*end == ',')
                most = strtoul(end + 1, NULL, 10) | most;
            copies *= PTOP_MIN(most, MOST_COPIES) + 1;
        }
    }
    return copies <= MOST_COPIES ? NULL : "it has too many repeats";
}

static bool is_ascii(const char *text) {
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

/* In the C locale a range means the same on every machine, and glibc matches several times faster.
 * An expression with other characters needs the user's locale to tell where those end. */
static int compile(regex_t *regex, const char *expression) {
    const locale_t bytes =
        is_ascii(expression) ? newlocale(LC_ALL_MASK, "C", (locale_t)0) : (locale_t)0;
    const locale_t before = bytes ? uselocale(bytes) : (locale_t)0;
    const int status = regcomp(regex, expression, REG_EXTENDED | REG_NOSUB);
    if (bytes) {
        uselocale(before);
        freelocale(bytes);
    }
    return status;
}

bool ptop_pattern_compile(struct ptop_text expression, struct ptop_pattern *out,
                          struct ptop_error *err) {
    *out = (struct ptop_pattern){0};
    char *text = ptop_text_copy(expression, err);
    TRY(text);
    const char *cause = find_excess(text);
    const int status = cause ? REG_BADPAT : compile(&out->regex, text);
    free(text);
    out->is_compiled = status == 0;
    if (out->is_compiled)
        return true;
    if (status == REG_ESPACE)
        return PTOP_NO_MEMORY(err);
    char message[128];
    regerror(status, &out->regex, message, sizeof message);
    return PTOP_FAIL(err, PTOP_E_QUERY, "a POSIX extended regular expression between slashes",
                     "Put a backslash before a character that stands for itself, as in /main\\(/.",
                     "/%.*s/ is not a valid pattern: %s", PTOP_TEXT_ARG(expression),
                     cause ? cause : message);
}

bool ptop_pattern_compile_if_valid(struct ptop_text expression, struct ptop_pattern *out,
                                   struct ptop_error *err) {
    return ptop_pattern_compile(expression, out, err) || err->code == PTOP_E_QUERY;
}

bool ptop_pattern_check(struct ptop_text text, struct ptop_error *err) {
    struct ptop_pattern pattern = {0};
    TRY(!ptop_is_pattern(text) ||
        ptop_pattern_compile(ptop_pattern_expression(text), &pattern, err));
    ptop_pattern_free(&pattern);
    return true;
}

bool ptop_pattern_matches(const struct ptop_pattern *pattern, const char *text) {
    return pattern->is_compiled && regexec(&pattern->regex, text, 0, NULL, 0) == 0;
}

void ptop_pattern_free(struct ptop_pattern *pattern) {
    if (pattern->is_compiled)
        regfree(&pattern->regex);
    *pattern = (struct ptop_pattern){0};
}
