#include "record/collector/output.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "core/base/path.h"
#include "core/base/private_file.h"
#include "record/collector/system.h"

enum { LONGEST_STEM = 64, LOCK_TRIES = 20, LOCK_PAUSE = 5 * PTOP_NS_PER_MS };
/* A large pipe buffer, so that the writer seldom waits for a reader that is not scheduled. */
enum { PIPE_BYTES = 1 << 20 };

static const char other_name[] = "Name another file with -o or PTOP_OUTPUT.";

static bool fail_to_write(const char *path, struct ptop_error *err) {
    return PTOP_FAIL(err, PTOP_E_WRITE, "a file that can be written", other_name,
                     "cannot write %s: %s", path, strerror(errno));
}

static bool create(struct ptop_output *output) {
    output->descriptor =
        open(output->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PTOP_PRIVATE_MODE);
    output->kind = output->descriptor >= 0 ? PTOP_OUTPUT_CREATED : PTOP_OUTPUT_STREAM;
    return output->descriptor >= 0;
}

static bool create_after(struct ptop_output *output, const char *program, struct ptop_error *err) {
    const char *name = ptop_base_name(program);
    char stem[LONGEST_STEM + 1];
    snprintf(stem, sizeof stem, "%s", *name ? name : "capture");
    for (char *c = stem; *c; c++)
        if (!ptop_is_word_byte(*c) && (c == stem || !strchr("+-.", *c)))
            *c = '_';
    snprintf(output->path, sizeof output->path, "%s.ptop", stem);
    for (unsigned number = 2; !create(output); number++) {
        if (errno != EEXIST)
            return fail_to_write(output->path, err);
        snprintf(output->path, sizeof output->path, "%s.%u.ptop", stem, number);
    }
    return true;
}

static bool open_named(struct ptop_output *output, const char *path, struct ptop_error *err) {
    errno = ENAMETOOLONG;
    if (snprintf(output->path, sizeof output->path, "%s", path) >= (int)sizeof output->path)
        return fail_to_write("the output", err);
    if (!create(output) && errno == EEXIST)
        output->descriptor = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    return output->descriptor >= 0 || fail_to_write(path, err);
}

/* Standard error takes its place, so that neither ptop nor the program writes into the capture,
 * and a reader sees the end as soon as the recording does. */
static bool take_standard_output(struct ptop_output *output, struct ptop_error *err) {
    snprintf(output->path, sizeof output->path, "standard output");
    output->kind = PTOP_OUTPUT_STREAM;
    output->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return (output->descriptor >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0) ||
           fail_to_write(output->path, err);
}

/* A reader takes the lock for a moment, to see whether a recorder has it. Where the file system
 * has no locks, the recording goes on without. */
static bool lock(const struct ptop_output *output, struct ptop_error *err) {
    const struct timespec pause = ptop_timespec(LOCK_PAUSE);
    for (int i = 0; i < LOCK_TRIES; i++) {
        if (flock(output->descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return true;
        nanosleep(&pause, NULL);
    }
    return PTOP_FAIL(err, PTOP_E_WRITE, "a file that nobody else is writing", other_name,
                     "%s is being written by another recording", output->path);
}

static bool claim(struct ptop_output *output, bool replaces, struct ptop_error *err) {
    struct stat status;
    if (fstat(output->descriptor, &status) != 0)
        return fail_to_write(output->path, err);
    if (isatty(output->descriptor))
        return PTOP_FAIL(err, PTOP_E_WRITE, "a file or a pipe", other_name,
                         "%s is a terminal, and a capture is not text", output->path);
    if (S_ISFIFO(status.st_mode))
        fcntl(output->descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    if (!S_ISREG(status.st_mode))
        return true;
    TRY(lock(output, err));
    if (lseek(output->descriptor, 0, SEEK_END) != 0)
        output->kind = PTOP_OUTPUT_OCCUPIED;
    else if (output->kind != PTOP_OUTPUT_CREATED)
        output->kind = PTOP_OUTPUT_WAS_EMPTY;
    if (output->kind == PTOP_OUTPUT_OCCUPIED && !replaces)
        return PTOP_FAIL(err, PTOP_E_WRITE, "a file that is new or empty",
                         "Replace it with --force or PTOP_FORCE=1, or name another file.",
                         "%s already exists", output->path);
    if (output->kind != PTOP_OUTPUT_CREATED && !output->is_standard && geteuid() != 0 &&
        status.st_uid != geteuid())
        return PTOP_FAIL(err, PTOP_E_WRITE, "a file that can be made private", other_name,
                         "%s belongs to another user", output->path);
    return true;
}

bool ptop_output_open(struct ptop_output *out, const struct ptop_record_options *options,
                      const char *program, struct ptop_error *err) {
    out->descriptor = -1;
    out->is_standard = options->output && strcmp(options->output, "-") == 0;
    const bool opened = out->is_standard  ? take_standard_output(out, err)
                        : options->output ? open_named(out, options->output, err)
                                          : create_after(out, program, err);
    if (opened && claim(out, options->replaces_output, err))
        return true;
    ptop_close(&out->descriptor);
    return false;
}

bool ptop_output_vacate(struct ptop_output *output, struct ptop_error *err) {
    ptop_make_private(output->descriptor);
    if (output->kind != PTOP_OUTPUT_OCCUPIED)
        return true;
    if (ftruncate(output->descriptor, 0) != 0 || lseek(output->descriptor, 0, SEEK_SET) != 0)
        return fail_to_write(output->path, err);
    output->kind = PTOP_OUTPUT_WAS_EMPTY;
    return true;
}

bool ptop_output_close(struct ptop_output *output, struct ptop_error *err) {
    const int descriptor = output->descriptor;
    output->descriptor = -1;
    /* A shell that still has the file open would keep the lock alive. */
    flock(descriptor, LOCK_UN);
    return close(descriptor) == 0 || fail_to_write(output->path, err);
}

static bool still_has_its_name(const struct ptop_output *output) {
    struct stat opened, named;
    return fstat(output->descriptor, &opened) == 0 && lstat(output->path, &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

void ptop_output_abandon(struct ptop_output *output) {
    if (output->descriptor < 0)
        return;
    if (output->kind == PTOP_OUTPUT_CREATED && still_has_its_name(output))
        unlink(output->path);
    else if (output->kind == PTOP_OUTPUT_WAS_EMPTY)
        (void)!ftruncate(output->descriptor, 0);
    ptop_close(&output->descriptor);
}
