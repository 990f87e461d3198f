#include "core/base/error.h"

#include <stdio.h>
#include <string.h>

const char *ptop_code_name(enum ptop_code code) {
    static const char *const names[] = {
        [PTOP_E_NOMEM] = "out-of-memory",
        [PTOP_E_CANCELLED] = "cancelled",
        [PTOP_E_ARGUMENTS] = "cli-arguments-invalid",
        [PTOP_E_QUERY] = "cli-query-invalid",
        [PTOP_E_READ] = "cli-input-file-read-failed",
        [PTOP_E_WRITE] = "cli-output-write-failed",
        [PTOP_E_EMPTY] = "cli-input-empty",
        [PTOP_E_JSON] = "cli-input-invalid-json",
        [PTOP_E_COMPRESSION] = "profile-compression-invalid",
        [PTOP_E_UNKNOWN_FORMAT] = "profile-format-unknown",
        [PTOP_E_INVALID] = "profile-artifact-invalid",
        [PTOP_E_INCOMPATIBLE] = "profile-artifact-incompatible",
        [PTOP_E_LIMIT] = "profile-limit-exceeded",
    };
    return names[code];
}

void ptop_error_vset(struct ptop_error *err, enum ptop_code code, const char *expected,
                     const char *hint, const char *format, va_list arguments) {
    /* Built aside, because an argument may be the previous message. */
    struct ptop_error fresh = {.code = code, .expected = expected, .hint = hint};
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    *err = fresh;
}

void ptop_error_set(struct ptop_error *err, enum ptop_code code, const char *expected,
                    const char *hint, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ptop_error_vset(err, code, expected, hint, format, arguments);
    va_end(arguments);
}

void ptop_error_no_memory(struct ptop_error *err) {
    ptop_error_set(err, PTOP_E_NOMEM, "enough memory to hold the capture",
                   "Free some memory, raise the memory limit, or use a shorter capture.",
                   "out of memory");
}

void ptop_error_prepend(struct ptop_error *err, const char *format, ...) {
    if (err->code == PTOP_E_NOMEM || err->code == PTOP_E_CANCELLED)
        return;
    char path[sizeof err->path];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    strncat(path, err->path, sizeof path - strlen(path) - 1);
    memcpy(err->path, path, sizeof path);
    err->has_path = true;
}
