#include "importers/formats/ptop/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "importers/formats/ptop/chunk.h"

enum { STEP_MS = 20 };

bool ptop_is_locked(int descriptor) {
    if (flock(descriptor, LOCK_SH | LOCK_NB) != 0)
        return errno == EWOULDBLOCK;
    flock(descriptor, LOCK_UN);
    return false;
}

/* A lease for reading is refused while anybody has the file open for writing. */
static bool has_writer(int descriptor) {
    /* A writer that came while the lease is held would send SIGIO, which kills. */
    if (fcntl(descriptor, F_SETSIG, SIGURG) != 0)
        return false;
    if (fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0)
        return errno == EAGAIN;
    fcntl(descriptor, F_SETLEASE, F_UNLCK);
    return false;
}

enum ptop_writer_sign ptop_writer_sign_of(int descriptor) {
    return ptop_is_locked(descriptor) ? PTOP_LOCKED
           : has_writer(descriptor)   ? PTOP_OPEN_FOR_WRITING
                                      : PTOP_NO_WRITER;
}

static bool has_at(int descriptor, off_t offset, const char *text) {
    char bytes[NATIVE_MAGIC_BYTES];
    const size_t size = strlen(text);
    return pread(descriptor, bytes, size, offset) == (ssize_t)size && !memcmp(bytes, text, size);
}

bool ptop_is_growing(int descriptor) {
    const enum ptop_writer_sign sign = ptop_writer_sign_of(descriptor);
    struct stat status;
    if (sign == PTOP_NO_WRITER || fstat(descriptor, &status) != 0)
        return false;
    if (status.st_size == 0)
        return sign == PTOP_LOCKED;
    return has_at(descriptor, 0, NATIVE_MAGIC) &&
           !has_at(descriptor, status.st_size - CHUNK_HEAD_BYTES, CHUNK_END);
}

/* A process whose first thread has ended shows as a zombie while its other threads run. */
static bool is_zombie(uint32_t pid) {
    char line[256];
    snprintf(line, sizeof line, "/proc/%" PRIu32 "/status", pid);
    FILE *status = fopen(line, "re");
    if (!status)
        return false;
    bool has_ended = false, has_one_thread = false;
    while (fgets(line, sizeof line, status)) {
        struct ptop_text text = ptop_text_of(line);
        has_one_thread |= ptop_text_is(text, "Threads:\t1\n");
        has_ended |= ptop_text_strip_prefix(&text, "State:\tZ");
    }
    fclose(status);
    return has_ended && has_one_thread;
}

static bool is_gone(uint32_t pid) {
    return pid > 0 && pid <= INT32_MAX &&
           (is_zombie(pid) || (kill((pid_t)pid, 0) != 0 && errno == ESRCH));
}

bool ptop_await_recorder(int descriptor, unsigned wait_ms, struct ptop_load_progress progress,
                         bool *is_being_recorded, struct ptop_error *err) {
    char bytes[NATIVE_HEADER_BYTES];
    struct native_header header;
    uint32_t chain;
    *is_being_recorded = pread(descriptor, bytes, sizeof bytes, 0) == sizeof bytes &&
                         native_header_decode(bytes, &chain, &header) && ptop_is_locked(descriptor);
    if (!*is_being_recorded || !is_gone(header.root_pid))
        return true;
    for (unsigned waited = 0; *is_being_recorded && waited < wait_ms; waited += STEP_MS) {
        TRY(ptop_load_progress_report(progress, 0, 0, err));
        poll(NULL, 0, STEP_MS);
        *is_being_recorded = ptop_is_locked(descriptor);
    }
    return true;
}
