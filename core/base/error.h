/* core/base/error.h: a failure as a value on the caller's stack, so that failing never allocates.
 * The function that finds the fault fills it; only tui/ prints it. */
#ifndef PTOP_CORE_BASE_ERROR_H
#define PTOP_CORE_BASE_ERROR_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#define PTOP_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

enum ptop_code {
    PTOP_E_NOMEM,
    PTOP_E_CANCELLED,
    PTOP_E_ARGUMENTS,
    PTOP_E_QUERY,
    PTOP_E_READ,
    PTOP_E_WRITE,
    PTOP_E_EMPTY,
    PTOP_E_JSON,
    PTOP_E_COMPRESSION,
    PTOP_E_UNKNOWN_FORMAT,
    PTOP_E_INVALID,
    PTOP_E_INCOMPATIBLE,
    PTOP_E_LIMIT,
};

struct ptop_error {
    enum ptop_code code;
    const char *expected, *hint; /* literals: what is valid, and what to do next */
    char message[768];           /* the cause; may quote the input, so it is untrusted text */
    bool has_path, has_offset;
    char path[256];  /* a JSON pointer; "" is the whole document */
    uint64_t offset; /* in bytes, after decompression */
    uint64_t line;   /* from 1; 0 when unknown */
};

/* The stable spelling that scripts match, such as "profile-artifact-invalid". */
const char *ptop_code_name(enum ptop_code code);

/* These clear the error's position in the input; set it afterwards. */
void ptop_error_set(struct ptop_error *err, enum ptop_code code, const char *expected,
                    const char *hint, const char *format, ...) PTOP_PRINTF(5, 6);
void ptop_error_vset(struct ptop_error *err, enum ptop_code code, const char *expected,
                     const char *hint, const char *format, va_list arguments) PTOP_PRINTF(5, 0);
void ptop_error_no_memory(struct ptop_error *err);

/* Puts a caller's part of the JSON pointer before what is there. */
void ptop_error_prepend(struct ptop_error *err, const char *format, ...) PTOP_PRINTF(2, 3);

/* These are macros, so that the compiler and the analyser can see that they return false. */
#define PTOP_FAIL(err, ...) (ptop_error_set(err, __VA_ARGS__), false)
#define PTOP_NO_MEMORY(err) (ptop_error_no_memory(err), false)
#define PTOP_AT(err, call, ...) ((call) || (ptop_error_prepend(err, __VA_ARGS__), false))

/* For functions that hold nothing to free. */
#define TRY(call)         \
    do {                  \
        if (!(call))      \
            return false; \
    } while (0)
#define TRY_AT(err, call, ...) TRY(PTOP_AT(err, call, __VA_ARGS__))

#endif
