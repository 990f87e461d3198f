#include "tui/remote/served.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "core/base/array.h"
#include "core/base/path.h"
#include "record/collector/system.h"
#include "tui/state/notice.h"

static struct served current;

const struct served *served(void) {
    return current.agent ? &current : NULL;
}

void served_begin(struct served state) {
    current = state;
}

void served_begin_capture(const char *program) {
    dprintf(current.capture, "%.*s%c", LONGEST_FILE_NAME, ptop_base_name(program), '\0');
}

void served_end_capture(void) {
    ptop_close(&current.capture);
}

static bool send_all(const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t sent = send(current.files, bytes + done, size - done, MSG_NOSIGNAL);
        TRY(sent >= 0 || errno == EINTR);
        done += (size_t)PTOP_MAX(sent, 0);
    }
    return true;
}

static bool send_content(int file, enum served_file_kind kind, const char *name) {
    char bytes[64 << 10];
    struct stat status;
    TRY(fstat(file, &status) == 0);
    const int length = snprintf(bytes, sizeof bytes, "%c%lld %.*s", (char)kind,
                                (long long)status.st_size, LONGEST_FILE_NAME, name);
    TRY(send_all(bytes, (size_t)length + 1));
    for (off_t at = 0; at < status.st_size;) {
        const ssize_t got =
            pread(file, bytes, PTOP_MIN(sizeof bytes, (size_t)(status.st_size - at)), at);
        TRY(got > 0 && send_all(bytes, (size_t)got));
        at += got;
    }
    return true;
}

static bool receive_reply(char out[static LONGEST_FILE_REPLY]) {
    for (size_t length = 0; length == 0 || out[length - 1] != '\0';) {
        const ssize_t got = read(current.files, out + length, LONGEST_FILE_REPLY - length);
        TRY(got > 0 || (got < 0 && errno == EINTR));
        length += (size_t)PTOP_MAX(got, 0);
    }
    return true;
}

bool served_send_file(int file, enum served_file_kind kind, const char *name,
                      struct served_reply *out, struct ptop_error *err) {
    char reply[LONGEST_FILE_REPLY] = "";
    if (!send_content(file, kind, name) || !receive_reply(reply)) {
        shutdown(current.files, SHUT_RDWR); /* the next file would be taken for the rest */
        return REFUSE(err, "cannot send the file to your machine");
    }
    snprintf(out->path, sizeof out->path, "%s", *reply ? reply + 1 : "");
    return reply[0] == '+' || REFUSE(err, "%.700s", out->path);
}
