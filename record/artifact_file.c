/* A finished capture to ProfileCapture JSON and back. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/private_file.h"
#include "importers/formats/profile_capture/reader.h"
#include "importers/formats/profile_capture/writer.h"
#include "record/target/library/artifact.h"
#include "record/target/library/fault.h"

static bool read_capture(struct ptop_text json, ptop_artifact **out, struct ptop_error *err) {
    static const struct ptop_json_format *const formats[] = {&ptop_capture_format};
    struct ptop_import import = {0};
    struct ptop_stream *stream = NULL;
    ptop_text_strip_prefix(&json, "\xEF\xBB\xBF");
    *out = NULL;
    const bool ok = ptop_profile_new(&import.profile, err) &&
                    ptop_stream_of_memory(json, &stream, err) &&
                    ptop_json_import(stream, formats, PTOP_COUNT(formats), &import, err) &&
                    artifact_adopt(&import.profile, out, err);
    if (!ok && err->code == PTOP_E_UNKNOWN_FORMAT) {
        ptop_error_set(err, PTOP_E_INCOMPATIBLE, "a ProfileCapture",
                       "Check that this is the right file.", "the JSON is not a ProfileCapture");
        ptop_error_prepend(err, "/schemaVersion");
    }
    ptop_stream_close(stream);
    ptop_profile_free(import.profile);
    return ok;
}

const ptop_fault *ptop_artifact_parse(const char *json, size_t length, ptop_artifact **artifact) {
    struct ptop_error err;
    return read_capture((struct ptop_text){json, length}, artifact, &err) ? NULL
                                                                          : fault_of_error(&err);
}

/* By the same reader as any file, which shares nothing with the recorder's own checks. */
const ptop_fault *ptop_artifact_validate(const ptop_artifact *artifact) {
    struct ptop_buffer json = {0};
    struct ptop_error err;
    ptop_artifact *copy = NULL;
    const bool ok = ptop_capture_write(artifact->profile, &json, &err) &&
                    read_capture(ptop_buffer_text(&json), &copy, &err);
    ptop_artifact_free(copy);
    ptop_buffer_free(&json);
    return ok ? NULL : fault_of_error(&err);
}

static bool refuse_file(enum ptop_code code, const char *path, struct ptop_error *err) {
    return PTOP_FAIL(err, code,
                     code == PTOP_E_READ ? "a readable file" : "a file that can be written",
                     "Check the path, its permissions and the space on its disk.", "%.400s: %s",
                     path, strerror(errno));
}

static bool read_file(const char *path, struct ptop_buffer *out, struct ptop_error *err) {
    enum { STEP = 64 << 10 };
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = file >= 0 || refuse_file(PTOP_E_READ, path, err);
    for (ssize_t got = 1; ok && got > 0 && (ok = ptop_buffer_reserve(out, STEP, err));) {
        got = TEMP_FAILURE_RETRY(read(file, out->at + out->len, STEP));
        ok = got >= 0 || refuse_file(PTOP_E_READ, path, err);
        out->len += ok ? (size_t)got : 0;
    }
    if (file >= 0)
        close(file);
    return ok;
}

const ptop_fault *ptop_artifact_load(const char *path, ptop_artifact **artifact) {
    struct ptop_buffer json = {0};
    struct ptop_error err;
    *artifact = NULL;
    const bool ok =
        read_file(path, &json, &err) && read_capture(ptop_buffer_text(&json), artifact, &err);
    ptop_buffer_free(&json);
    return ok ? NULL : fault_of_error(&err);
}

/* Leaves the cause in errno. */
static bool write_file(const char *path, int flags, struct ptop_text bytes) {
    const int file = open(path, O_WRONLY | O_CLOEXEC | flags, PTOP_PRIVATE_MODE);
    TRY(file >= 0);
    ptop_make_private(file);
    ssize_t put = 0;
    while (bytes.len && (put = TEMP_FAILURE_RETRY(write(file, bytes.at, bytes.len))) > 0)
        bytes = ptop_text_slice(bytes, (size_t)put, bytes.len);
    const int cause = errno;
    const bool is_closed = close(file) == 0;
    errno = bytes.len ? cause : errno;
    return is_closed && bytes.len == 0;
}

/* A failure leaves what was there. A pipe, a device or a link is written through. */
static bool replace_file(const char *path, struct ptop_text bytes, struct ptop_error *err) {
    struct stat existing;
    if (lstat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        return write_file(path, O_TRUNC | O_CREAT, bytes) || refuse_file(PTOP_E_WRITE, path, err);
    struct ptop_buffer beside = {0};
    TRY(ptop_buffer_printf(&beside, err, "%s.%ld.part", path, syscall(SYS_gettid)));
    const bool ok =
        (write_file(beside.at, O_CREAT | O_EXCL, bytes) && rename(beside.at, path) == 0) ||
        refuse_file(PTOP_E_WRITE, path, err);
    if (!ok)
        unlink(beside.at);
    ptop_buffer_free(&beside);
    return ok;
}

const ptop_fault *ptop_artifact_save(const ptop_artifact *artifact, const char *path) {
    struct ptop_buffer json = {0};
    struct ptop_error err;
    const bool ok = ptop_capture_write(artifact->profile, &json, &err) &&
                    replace_file(path, ptop_buffer_text(&json), &err);
    ptop_buffer_free(&json);
    return ok ? NULL : fault_of_error(&err);
}
