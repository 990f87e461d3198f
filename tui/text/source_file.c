#include "tui/text/source_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/model/facts.h"
#include "tui/text/source_code.h"

enum { TAB_COLUMNS = 4 };

struct permission {
    struct source_directories directories;
    const char *approved;
};

static const char not_found[] = "was not found";

static const char *fault_of(const struct stat *status) {
    if (!S_ISREG(status->st_mode))
        return "is not a regular file";
    return status->st_size > SOURCE_MOST_BYTES ? "is larger than 32 MiB" : NULL;
}

/* Looks before it opens, since to open a device may act on it, and again after, in case the file
 * was swapped. Gives -1 and sets the fault unless the file is merely absent. */
static int open_regular(const char *path, char absolute[static PATH_MAX], size_t *size,
                        struct source_file *out) {
    const char **fault = &out->fault;
    struct stat status;
    if (!realpath(path, absolute) || stat(absolute, &status) != 0) {
        if (errno == EACCES)
            *fault = "cannot be read";
        return -1;
    }
    const char *refusal = fault_of(&status);
    const int file =
        refusal ? -1 : open(absolute, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file >= 0 && fstat(file, &status) == 0 && !fault_of(&status)) {
        *size = (size_t)status.st_size;
        out->modified = status.st_mtime;
        return file;
    }
    if (file >= 0)
        close(file);
    *fault = refusal ? refusal : "cannot be read";
    return -1;
}

static bool read_up_to(int file, char *bytes, size_t *size) {
    for (size_t done = 0; done < *size;) {
        const ssize_t got = read(file, bytes + done, *size - done);
        if (got < 0 && errno != EINTR)
            return false;
        if (got == 0)
            *size = done;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

static bool index_lines(struct source_file *out, size_t size, struct ptop_error *err) {
    for (size_t at = 0; at < size; at++)
        if (out->bytes[at] == '\n' || at + 1 == size)
            TRY(PTOP_PUSH(&out->ends, err, (uint32_t)at + 1));
    return true;
}

static bool lies_under(const char *absolute, const char *directory) {
    char top[PATH_MAX];
    if (!realpath(directory, top))
        return false;
    const size_t len = strlen(top);
    return strncmp(absolute, top, len) == 0 && (absolute[len] == '/' || len == 1);
}

/* The path has no links or "..", so it is the file itself that is judged. */
static bool may_show(const char *absolute, struct ptop_text contents,
                     struct permission permission) {
    for (uint32_t i = 0; i < permission.directories.len; i++)
        if (lies_under(absolute, permission.directories.at[i]))
            return true;
    return is_source_code(absolute, contents) ||
           (permission.approved && strcmp(absolute, permission.approved) == 0);
}

/* Sets out->path if the file will do. */
static bool try_path(const char *path, struct permission permission, struct source_file *out,
                     struct ptop_error *err) {
    size_t size = 0;
    char absolute[PATH_MAX];
    const int file = open_regular(path, absolute, &size, out);
    if (file < 0)
        return true;
    free(out->bytes);
    const bool ok = PTOP_NEW(out->bytes, size, err);
    const bool was_read = ok && read_up_to(file, out->bytes, &size);
    close(file);
    if (!was_read || memchr(out->bytes, '\0', size)) {
        out->fault = was_read ? "is not text" : "cannot be read";
        return ok;
    }
    if (!may_show(absolute, (struct ptop_text){out->bytes, size}, permission)) {
        out->fault = "does not look like source code";
        return out->withheld || (out->withheld = ptop_text_copy(ptop_text_of(absolute), err));
    }
    TRY(index_lines(out, size, err));
    free(out->withheld);
    out->withheld = NULL;
    out->fault = NULL;
    out->path = ptop_text_copy(ptop_text_of(absolute), err);
    return out->path != NULL;
}

/* Firefox's symbols name a file as hg:REPOSITORY:PATH:REVISION, and scripts go by their URL. */
static struct ptop_text path_within(const char *name) {
    struct ptop_text text = ptop_text_of(name), repository, path;
    if (ptop_text_strip_prefix(&text, "file://"))
        return text;
    if (strstr(name, "://"))
        return ptop_text_slice(text, 0, strcspn(name, "?#"));
    const bool has_repository = ptop_text_strip_prefix(&text, "hg:") ||
                                ptop_text_strip_prefix(&text, "git:") ||
                                ptop_text_strip_prefix(&text, "s3:");
    if (has_repository && ptop_text_split(&text, ':', &repository) &&
        ptop_text_split(&text, ':', &path))
        return path;
    return ptop_text_of(name);
}

/* Leaves out all up to the last "..", so that no ending leads out of a directory. */
static const char *longest_ending(char *path) {
    const char *ending = path;
    for (char *c = path; *c; c++)
        if (*c == '\\' || *c == ':')
            *c = '/';
    for (const char *c = path; *c; c++)
        if ((c == path || c[-1] == '/') && strncmp(c, "..", 2) == 0 && (!c[2] || c[2] == '/'))
            ending = c + 2;
    return ending;
}

static bool try_endings(char *path, struct permission permission, struct source_file *out,
                        struct ptop_error *err) {
    const struct source_directories directories = permission.directories;
    for (const char *ending = longest_ending(path); *(ending += strspn(ending, "/"));
         ending += strcspn(ending, "/")) {
        for (uint32_t i = 0; i < directories.len && !out->path; i++) {
            char joined[PATH_MAX];
            if (snprintf(joined, sizeof joined, "%s/%s", directories.at[i], ending) < PATH_MAX)
                TRY(try_path(joined, permission, out, err));
        }
    }
    return true;
}

bool source_file_read(const char *name, struct source_directories directories, const char *approved,
                      struct source_file *out, struct ptop_error *err) {
    *out = (struct source_file){.fault = not_found};
    const struct ptop_text within = path_within(name);
    if (within.len == 0 || within.len >= PATH_MAX)
        return true;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)within.len, within.at);
    const struct permission permission = {directories, approved};
    TRY(try_endings(path, permission, out, err));
    snprintf(path, sizeof path, "%.*s", (int)within.len, within.at);
    return out->path || try_path(path, permission, out, err);
}

void source_file_free(struct source_file *file) {
    free(file->path);
    free(file->withheld);
    free(file->bytes);
    free(file->ends.at);
    *file = (struct source_file){0};
}

bool source_file_is_newer(const struct source_file *file, const struct ptop_capture *capture) {
    struct tm started = {0};
    struct stat status;
    TRY(file->path);
    if (strptime(ptop_fact(capture->profile, "Started").at, "%Y-%m-%d %H:%M:%S UTC", &started))
        return file->modified > timegm(&started);
    return capture->location && stat(capture->location, &status) == 0 && S_ISREG(status.st_mode) &&
           file->modified > status.st_mtime;
}

/* Counts from 1. Without the line's end; empty for a line that the file lacks. */
static struct ptop_text line_of(const struct source_file *file, uint32_t line) {
    if (line == 0 || line > file->ends.len)
        return ptop_text_of("");
    const uint32_t start = line > 1 ? file->ends.at[line - 2] : 0;
    struct ptop_text text = {file->bytes + start, file->ends.at[line - 1] - start};
    ptop_text_strip_suffix(&text, "\n");
    ptop_text_strip_suffix(&text, "\r");
    if (line == 1)
        ptop_text_strip_prefix(&text, "\xEF\xBB\xBF");
    return text;
}

struct shown_line source_file_show(const struct source_file *file, uint32_t line) {
    const struct ptop_text text = line_of(file, line);
    struct shown_line shown;
    size_t len = 0, column = 0;
    for (size_t at = 0; at < text.len && len + TAB_COLUMNS < sizeof shown.text; at++) {
        if (text.at[at] == '\t') {
            do
                shown.text[len++] = ' ';
            while (++column % TAB_COLUMNS);
        } else {
            shown.text[len++] = text.at[at];
            column += ((unsigned char)text.at[at] & 0xC0) != 0x80;
        }
    }
    shown.text[len] = '\0';
    return shown;
}
