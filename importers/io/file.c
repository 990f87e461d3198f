#include "importers/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/array.h"
#include "importers/formats/ptop/lock.h"

/* Keeps progress and cancelling alive when a reader asks for a whole file at once. */
enum { LARGEST_READ = 4 << 20 };
/* Looking again also works where inotify does not, as on NFS. */
enum { GROWTH_PERIOD_MS = 50 };
/* The most that an ordinary user may ask for. A writer then seldom has to wait. */
enum { PIPE_BYTES = 1 << 20 };

static bool is_standard_input(const char *path) {
    return strcmp(path, "-") == 0;
}

const char *ptop_file_label(const char *path) {
    return is_standard_input(path) ? "standard input" : path;
}

static const char *hint_for(int number) {
    switch (number) {
    case ENOENT:
    case ENOTDIR:
        return "Check the path; a URL starts with http://, https:// or ssh://.";
    case EACCES:
        return "Check the permissions of the file and of its folders.";
    case EISDIR:
        return "Name a capture inside the folder.";
    default:
        return "Check that the file can be read.";
    }
}

static bool fail_to_read(const struct ptop_file *file, int number, struct ptop_error *err) {
    return PTOP_FAIL(err, PTOP_E_READ, "a readable file", hint_for(number),
                     "cannot read %.600s: %s", file->label, strerror(number));
}

static bool wait_for_bytes(const struct ptop_file *file, struct ptop_error *err) {
    for (;;) {
        struct pollfd watched = {.fd = file->descriptor, .events = POLLIN};
        int ready = poll(&watched, 1, PTOP_PROGRESS_PERIOD_MS);
        if (ready > 0)
            return true;
        if (ready < 0 && errno != EINTR)
            return fail_to_read(file, errno, err);
        TRY(ptop_load_progress_report(file->progress, file->done, file->total, err));
    }
}

static bool read_some(struct ptop_file *file, char *into, size_t capacity, size_t *got,
                      struct ptop_error *err) {
    ssize_t count;
    do {
        TRY(file->is_regular || wait_for_bytes(file, err));
        count = read(file->descriptor, into, PTOP_MIN(capacity, LARGEST_READ));
    } while (count < 0 && (errno == EINTR || errno == EAGAIN));
    if (count < 0)
        return fail_to_read(file, errno, err);
    *got = (size_t)count;
    file->done += *got;
    if (file->done > file->total)
        file->total = 0; /* the file is growing */
    return ptop_load_progress_report(file->progress, file->done, file->total, err);
}

static bool check_not_cut(const struct ptop_file *file, struct ptop_error *err) {
    struct stat status;
    return fstat(file->descriptor, &status) != 0 || (uint64_t)status.st_size >= file->done ||
           PTOP_FAIL(err, PTOP_E_READ, "a file that only grows", "Open it again.",
                     "the file was truncated while it was being read");
}

static bool file_read(struct ptop_stream *stream, char *into, size_t capacity, size_t *got,
                      struct ptop_error *err) {
    struct ptop_file *file = (struct ptop_file *)stream;
    TRY(read_some(file, into, capacity, got, err));
    while (*got == 0 && file->waits_for_writer) {
        TRY(check_not_cut(file, err));
        file->waits_for_writer = ptop_writer_sign_of(file->descriptor) != PTOP_NO_WRITER;
        poll(NULL, 0, file->waits_for_writer ? GROWTH_PERIOD_MS : 0);
        TRY(read_some(file, into, capacity, got, err));
    }
    return true;
}

static void file_close(struct ptop_stream *stream) {
    struct ptop_file *file = (struct ptop_file *)stream;
    if (file->descriptor >= 0)
        close(file->descriptor);
    free(file);
}

static bool open_descriptor(struct ptop_file *file, const char *path, struct ptop_error *err) {
    /* Without O_NONBLOCK, opening a FIFO would wait for its writer and could not be cancelled. */
    file->descriptor = is_standard_input(path)
                           ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                           : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    struct stat status;
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
        return fail_to_read(file, errno, err);
    if (S_ISDIR(status.st_mode))
        return fail_to_read(file, EISDIR, err);
    file->is_regular = S_ISREG(status.st_mode);
    if (S_ISFIFO(status.st_mode))
        fcntl(file->descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    if (file->is_regular) {
        off_t position = lseek(file->descriptor, 0, SEEK_CUR);
        if (position >= 0 && position < status.st_size)
            file->total = (uint64_t)(status.st_size - position);
    }
    return true;
}

bool ptop_file_open(const char *path, struct ptop_load_progress progress, struct ptop_file **out,
                    struct ptop_error *err) {
    *out = NULL;
    const char *label = ptop_file_label(path);
    size_t label_size = strlen(label) + 1;
    struct ptop_file *file = ptop_allocate(1, sizeof *file + label_size, err);
    TRY(file);
    file->stream = (struct ptop_stream){file_read, file_close};
    file->progress = progress;
    memcpy(file->label, label, label_size);
    if (!open_descriptor(file, path, err)) {
        file_close(&file->stream);
        return false;
    }
    *out = file;
    return true;
}
