/* The functions of glibc that Debian's static libraries call and musl lacks. With these, ptop can
 * be linked with musl and tried on Debian. They leave out glibc's checks of buffer sizes. */
#define _GNU_SOURCE 1
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN */
#define RETURN_FORMATTED(call) \
    va_list rest;              \
    va_start(rest, format);    \
    const int length = call;   \
    va_end(rest);              \
    return length

int __asprintf_chk(char **out, int level, const char *format, ...) {
    RETURN_FORMATTED(vasprintf(out, format, rest));
}

int __fprintf_chk(FILE *out, int level, const char *format, ...) {
    RETURN_FORMATTED(vfprintf(out, format, rest));
}

int __snprintf_chk(char *out, size_t size, int level, size_t room, const char *format, ...) {
    RETURN_FORMATTED(vsnprintf(out, size, format, rest));
}

int __sprintf_chk(char *out, int level, size_t room, const char *format, ...) {
    RETURN_FORMATTED(vsprintf(out, format, rest));
}

int __vfprintf_chk(FILE *out, int level, const char *format, va_list rest) {
    return vfprintf(out, format, rest);
}

int __vsnprintf_chk(char *out, size_t size, int level, size_t room, const char *format,
                    va_list rest) {
    return vsnprintf(out, size, format, rest);
}

char *__realpath_chk(const char *path, char *out, size_t room) {
    return realpath(path, out);
}

void *__memcpy_chk(void *to, const void *from, size_t size, size_t room) {
    return memcpy(to, from, size);
}

char *__stpcpy_chk(char *to, const char *from, size_t room) {
    return stpcpy(to, from);
}

char *__strcat_chk(char *to, const char *from, size_t room) {
    return strcat(to, from);
}

char *__strcpy_chk(char *to, const char *from, size_t room) {
    return strcpy(to, from);
}

char *__strncpy_chk(char *to, const char *from, size_t size, size_t room) {
    return strncpy(to, from, size);
}

void *rawmemchr(const void *bytes, int wanted) {
    const unsigned char *at = bytes;
    while (*at != (unsigned char)wanted)
        at++;
    return (void *)at;
}

/* libdw calls this only to end the program when memory has run out. */
void error(int status, int cause, const char *format, ...) {
    fprintf(stderr, "%s: %s\n", format, strerror(cause));
    exit(status);
}
/* NOLINTEND */
