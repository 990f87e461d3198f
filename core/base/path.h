/* core/base/path.h: splits a path into its folder and its file name, by its text alone. */
#ifndef PTOP_CORE_BASE_PATH_H
#define PTOP_CORE_BASE_PATH_H

#include "core/base/text.h"

/* The part after the last slash; empty if the path ends in a slash. */
static inline const char *ptop_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The base name, or the whole path if that is empty, as in "https://example.com/". */
static inline const char *ptop_short_name(const char *path) {
    const char *name = ptop_base_name(path);
    return *name ? name : path;
}

/* Counts the last slash too; 0 without one. An int, for "%.*s". */
static inline int ptop_folder_length(const char *path) {
    return (int)(ptop_base_name(path) - path);
}

/* The same for a path from a capture, which may come from Windows and use backslashes. */
static inline size_t ptop_foreign_folder_length(struct ptop_text path) {
    while (path.len && path.at[path.len - 1] != '/' && path.at[path.len - 1] != '\\')
        path.len--;
    return path.len;
}

#endif
