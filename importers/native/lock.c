#include "importers/native/lock.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "importers/native/chunk.h"

enum { STEP_MS = 20 };

static bool is_locked(int descriptor) {
    if (flock(descriptor, LOCK_SH | LOCK_NB) != 0)
        return errno == EWOULDBLOCK;
    flock(descriptor, LOCK_UN);
    return false;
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

bool ptop_await_recorder(int descriptor, unsigned wait_ms, struct ptop_progress progress,
                         bool *is_being_recorded, struct ptop_error *err) {
    char bytes[NATIVE_HEADER_BYTES];
    struct native_header header;
    uint32_t chain;
    *is_being_recorded = pread(descriptor, bytes, sizeof bytes, 0) == sizeof bytes &&
                         native_header_decode(bytes, &chain, &header) && is_locked(descriptor);
    if (!*is_being_recorded || !is_gone(header.root_pid))
        return true;
    for (unsigned waited = 0; *is_being_recorded && waited < wait_ms; waited += STEP_MS) {
        TRY(ptop_progress_report(progress, 0, 0, err));
        poll(NULL, 0, STEP_MS);
        *is_being_recorded = is_locked(descriptor);
    }
    return true;
}
