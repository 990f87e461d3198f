#include "importers/io/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/path.h"
#include "core/base/private_file.h"
#include "importers/formats/ptop/lock.h"

enum { MOST_LINKS = 40, MOST_NAME_TRIES = 1000 };

static const char other_name[] = "Name another file.";

bool destination_fail(const char *name, struct ptop_error *err) {
    const int cause = errno;
    const char *hint = cause == ENOSPC || cause == EDQUOT ? "Free some space, or write elsewhere."
                       : cause == EFBIG ? "Raise the limit on file size (ulimit -f)."
                       : cause == EPIPE ? "Keep the reader running until all is written."
                                        : other_name;
    return PTOP_FAIL(err, PTOP_E_WRITE, "a file that can be written", hint, "cannot write %s: %s",
                     name, strerror(cause));
}

static bool refuse_to_replace(const char *name, struct ptop_error *err) {
    return PTOP_FAIL(err, PTOP_E_WRITE, "a file that is new or empty",
                     "Replace it with --force, or name another file.", "%s already exists", name);
}

/* `name` in the folder of `path`. Like the next two, it sets errno when it fails. */
static bool name_beside(const char *path, const char *name, char out[PATH_MAX]) {
    errno = ENAMETOOLONG;
    const int folder = name[0] == '/' ? 0 : ptop_folder_length(path);
    return snprintf(out, PATH_MAX, "%.*s%s", folder, path, name) < PATH_MAX;
}

/* A link stays a link, even one that leads nowhere yet. */
static bool follow_links(const char *path, char out[PATH_MAX]) {
    TRY(name_beside("", path, out));
    for (int i = 0; i < MOST_LINKS; i++) {
        char link[PATH_MAX], from[PATH_MAX];
        const ssize_t len = readlink(out, link, sizeof link - 1);
        if (len < 0)
            return errno == EINVAL || errno == ENOENT;
        link[len] = '\0';
        memcpy(from, out, sizeof from);
        TRY(name_beside(from, link, out));
    }
    errno = ELOOP;
    return false;
}

static bool name_temporary(struct destination *destination, bool (*take)(struct destination *)) {
    for (int i = 0; i < MOST_NAME_TRIES; i++) {
        char name[64];
        snprintf(name, sizeof name, ".ptop-%ld-%d.tmp", (long)getpid(), i);
        if (name_beside(destination->path, name, destination->temporary) && take(destination))
            return true;
        destination->temporary[0] = '\0';
        if (errno != EEXIST)
            break;
    }
    return false;
}

static bool is_being_recorded(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool is_held = ptop_is_locked(descriptor);
    close(descriptor);
    return is_held;
}

bool destination_is_stdout(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

/* `status` is left zeroed unless there is a file. */
static bool examine(struct destination *out, const char *path, struct stat *status,
                    bool *is_occupied, struct ptop_error *err) {
    *status = (struct stat){0};
    *is_occupied = false;
    out->name = destination_is_stdout(path) ? "standard output" : path;
    out->is_stream = destination_is_stdout(path);
    if (out->is_stream)
        return true;
    const bool exists = stat(path, status) == 0;
    if (exists && S_ISDIR(status->st_mode))
        errno = EISDIR;
    if (exists ? S_ISDIR(status->st_mode) || access(path, W_OK) != 0 : errno != ENOENT)
        return destination_fail(path, err);
    out->is_stream = exists && !S_ISREG(status->st_mode);
    if (out->is_stream)
        return true;
    if (exists && is_being_recorded(path))
        return PTOP_FAIL(err, PTOP_E_WRITE, "a file that nobody else is writing", other_name,
                         "%s is being written by a recording", path);
    char folder[PATH_MAX];
    if (!follow_links(path, out->path) || !name_beside(out->path, ".", folder) ||
        access(folder, W_OK | X_OK) != 0)
        return destination_fail(path, err);
    *is_occupied = status->st_size != 0 && !out->replaces;
    out->replaces |= exists;
    return !*is_occupied || refuse_to_replace(path, err);
}

bool destination_check(const char *path, bool replaces, bool *is_occupied, struct ptop_error *err) {
    struct destination destination = {.replaces = replaces};
    struct stat status;
    return examine(&destination, path, &status, is_occupied, err);
}

static bool create_named(struct destination *destination) {
    destination->descriptor =
        open(destination->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, destination->mode);
    return destination->descriptor >= 0;
}

static bool link_unnamed(struct destination *destination) {
    char self[64];
    snprintf(self, sizeof self, "/proc/self/fd/%d", destination->descriptor);
    return linkat(AT_FDCWD, self, AT_FDCWD, destination->temporary, AT_SYMLINK_FOLLOW) == 0;
}

/* A file without a name leaves nothing behind, however the process ends. */
static bool create(struct destination *destination) {
    char folder[PATH_MAX];
    if (access("/proc/self/fd", X_OK) == 0 && name_beside(destination->path, ".", folder))
        destination->descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, destination->mode);
    return destination->descriptor >= 0 || name_temporary(destination, create_named);
}

bool destination_open(struct destination *out, const char *path, bool replaces, bool is_private,
                      struct ptop_error *err) {
    *out = (struct destination){
        .descriptor = -1, .replaces = replaces, .mode = is_private ? PTOP_PRIVATE_MODE : 0666};
    struct stat status;
    TRY(examine(out, path, &status, &(bool){0}, err));
    if (out->is_stream)
        out->descriptor = destination_is_stdout(path) ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                                      : open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    if (out->is_stream ? out->descriptor < 0 : !create(out))
        return destination_fail(out->name, err);
    /* Standard output may be a file that the shell has just made, or a log with other content. */
    struct stat opened;
    if (is_private && fstat(out->descriptor, &opened) == 0 && opened.st_size == 0) {
        ptop_make_private(out->descriptor);
    } else if (!out->is_stream && status.st_mode) {
        (void)!fchown(out->descriptor, status.st_uid, status.st_gid);
        (void)fchmod(out->descriptor, status.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    }
    return true;
}

/* Another file may have taken the name meanwhile. Not every file system can refuse that. */
static bool take_name(const struct destination *destination) {
    enum { NO_REPLACE = 1 }; /* musl has neither RENAME_NOREPLACE nor renameat2 */
    if (!destination->replaces && syscall(SYS_renameat2, AT_FDCWD, destination->temporary, AT_FDCWD,
                                          destination->path, NO_REPLACE) == 0)
        return true;
    return (destination->replaces || errno != EEXIST) &&
           rename(destination->temporary, destination->path) == 0;
}

bool destination_commit(struct destination *destination, struct ptop_error *err) {
    if (destination->is_stream)
        return true;
    if ((fsync(destination->descriptor) != 0 && errno != EINVAL) ||
        (!destination->temporary[0] && !name_temporary(destination, link_unnamed)))
        return destination_fail(destination->name, err);
    if (!take_name(destination))
        return errno == EEXIST ? refuse_to_replace(destination->name, err)
                               : destination_fail(destination->name, err);
    destination->temporary[0] = '\0';
    return true;
}

void destination_close(struct destination *destination) {
    if (destination->temporary[0])
        unlink(destination->temporary);
    if (destination->descriptor >= 0)
        close(destination->descriptor);
}
