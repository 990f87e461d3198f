/* tui/text/source_file.h: the text of a file that a capture names. Both the path and the contents
 * are untrusted: only regular files of bounded size are read, and only those that are source code,
 * lie under a source directory, or were approved by the user. */
#ifndef PTOP_TUI_TEXT_SOURCE_FILE_H
#define PTOP_TUI_TEXT_SOURCE_FILE_H

#include "core/base/array.h"
#include "core/base/text.h"
#include "importers/load.h"

enum { SOURCE_MOST_BYTES = 32 << 20, SOURCE_LINE_BYTES = 2048 };

/* Borrowed. */
struct source_directories {
    const char *const *at;
    uint32_t len;
};

struct source_file {
    char *path;        /* absolute; NULL when nothing was read */
    const char *fault; /* why not, as in "is not a regular file" */
    char *withheld;    /* without a `path`: the absolute path of a file that needs approval */
    int64_t modified;  /* in seconds since 1970 */
    char *bytes;
    PTOP_ARRAY(uint32_t) ends; /* of each line, after its newline */
};

/* Tries ever shorter endings of the name under each directory, and then the name itself.
 * `approved` is NULL, or what an earlier call gave as `withheld`.
 * Fails only for lack of memory. Free *out even then. */
bool source_file_read(const char *name, struct source_directories directories, const char *approved,
                      struct source_file *out, struct ptop_error *err);
void source_file_free(struct source_file *file); /* leaves it zeroed */

/* Whether the file was changed after the recording started or, if the capture does not say when
 * that was, after the capture's own file was written. */
bool source_file_is_newer(const struct source_file *file, const struct ptop_capture *capture);

struct shown_line {
    char text[SOURCE_LINE_BYTES];
};

/* The start of the line, with spaces for tabs. Other controls are left for the caller to escape. */
struct shown_line source_file_show(const struct source_file *file, uint32_t line);

#endif
