#include "importers/formats/perf/data.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/array.h"
#include "importers/formats/perf/syntax.h"
#include "importers/io/write_all.h"

enum { MAGIC_BYTES = 8, COPY_BYTES = 64 << 10, PIPE_BYTES = 1 << 20, REMARK_BYTES = 500 };

#define BY_HAND "Run perf script on the machine that recorded it, and give ptop the text."
#define REMARK_PREFIX "\n\n# " PTOP_PERF_REMARK " : "

struct conversion {
    struct ptop_stream stream;
    struct ptop_load_progress progress;
    pid_t perf; /* 0 once it has been waited for */
    int text, complaints;
    uint64_t done;
    struct ptop_text unread; /* of `remark`, which follows the text as a comment */
    char remark[sizeof REMARK_PREFIX + REMARK_BYTES];
};

static bool is_magic(struct ptop_text head) {
    return ptop_text_is(head, "PERFILE2") || ptop_text_is(head, "2ELIFREP") ||
           ptop_text_is(head, "PERFFILE");
}

static bool fail_to(const char *action, int number, struct ptop_error *err) {
    return PTOP_FAIL(err, PTOP_E_INVALID, "a perf.data that perf script can convert", BY_HAND,
                     "the input is a perf.data, and ptop cannot %s: %s", action, strerror(number));
}

static bool fail_to_copy(const char *directory, struct ptop_error *err) {
    return PTOP_FAIL(err, PTOP_E_READ, "room for a temporary copy of the perf.data",
                     "Name another folder in TMPDIR, or give ptop the uncompressed file's path.",
                     "cannot copy the perf.data to %.400s: %s", directory, strerror(errno));
}

/* The copy has no name, so nothing is left behind. The caller closes *out unless it is -1. */
static bool copy_to_file(struct ptop_stream *in, int *out, struct ptop_error *err) {
    const char *directory = getenv("TMPDIR");
    directory = directory && *directory ? directory : "/tmp";
    char path[PATH_MAX], bytes[COPY_BYTES];
    snprintf(path, sizeof path, "%s/ptop-XXXXXX", directory);
    *out = mkostemp(path, O_CLOEXEC);
    TRY((*out >= 0 && unlink(path) == 0) || fail_to_copy(directory, err));
    for (size_t got = 1; got;)
        TRY(in->read(in, bytes, sizeof bytes, &got, err) &&
            (ptop_write_all(*out, bytes, got) == got || fail_to_copy(directory, err)));
    return true;
}

/* Returns 0 or an errno. */
static int spawn_perf(struct conversion *self, int data, int text) {
    static const char *const command[] = {"perf", "script", "-i",       "/dev/stdin",         "-F",
                                          "+pid", "--ns",   "--header", "--show-lost-events", NULL};
    posix_spawn_file_actions_t actions;
    int fault = posix_spawn_file_actions_init(&actions);
    if (fault)
        return fault;
    const int standard[] = {data, text, self->complaints};
    for (int i = 0; !fault && i < (int)PTOP_COUNT(standard); i++)
        fault = posix_spawn_file_actions_adddup2(&actions, standard[i], i);
    pid_t perf = 0;
    if (!fault)
        fault = posix_spawnp(&perf, command[0], &actions, NULL, (char *const *)command, environ);
    self->perf = fault ? 0 : perf;
    posix_spawn_file_actions_destroy(&actions);
    return fault;
}

static bool start_perf(struct conversion *self, int data, struct ptop_error *err) {
    int ends[2];
    self->complaints = memfd_create("perf-errors", MFD_CLOEXEC);
    if (self->complaints < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return fail_to("run perf", errno, err);
    self->text = ends[0];
    fcntl(self->text, F_SETPIPE_SZ, PIPE_BYTES);
    const int fault = spawn_perf(self, data, ends[1]);
    close(ends[1]);
    if (fault == ENOENT)
        return PTOP_FAIL(err, PTOP_E_INVALID, "perf on the PATH, to convert a perf.data",
                         "Install perf (linux-perf, linux-tools or perf). Or run perf script on "
                         "the machine that recorded it, and give ptop the text.",
                         "the input is a perf.data, and perf is not installed");
    return !fault || fail_to("run perf", fault, err);
}

static int wait_for_perf(struct conversion *self) {
    int status = 0;
    while (waitpid(self->perf, &status, 0) < 0 && errno == EINTR)
        continue;
    self->perf = 0;
    return status;
}

/* The start of what perf wrote to standard error, as one line. */
static struct ptop_text read_complaints(const struct conversion *self, char *into) {
    const ssize_t got = pread(self->complaints, into, REMARK_BYTES, 0);
    size_t len = 0;
    for (ssize_t i = 0; i < got; i++)
        if ((unsigned char)into[i] > ' ')
            into[len++] = into[i];
        else if (len && into[len - 1] != ' ')
            into[len++] = ' ';
    return ptop_text_trim((struct ptop_text){into, len});
}

static bool finish(struct conversion *self, struct ptop_error *err) {
    const int status = wait_for_perf(self);
    /* An interrupt reaches perf too, which then stops as if it were done. */
    TRY(ptop_load_progress_report(self->progress, self->done, 0, err));
    strcpy(self->remark, REMARK_PREFIX);
    const struct ptop_text said = read_complaints(self, self->remark + strlen(REMARK_PREFIX));
    self->unread = (struct ptop_text){self->remark, strlen(REMARK_PREFIX) + said.len};
    if (status == 0 && self->done)
        return true;
    const char *ending = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave no reason";
    const struct ptop_text cause = said.len ? said : ptop_text_of(ending);
    return PTOP_FAIL(err, PTOP_E_INVALID, "a whole perf.data that the installed perf can read",
                     "If perf record was cut short, record again. Otherwise run perf script "
                     "yourself, and give ptop the text.",
                     "perf script could not convert the perf.data: %.*s", (int)cause.len, cause.at);
}

static bool conversion_read(struct ptop_stream *stream, char *into, size_t capacity, size_t *got,
                            struct ptop_error *err) {
    struct conversion *self = (struct conversion *)stream;
    while (self->perf) {
        TRY(ptop_load_progress_report(self->progress, self->done, 0, err));
        struct pollfd watched = {.fd = self->text, .events = POLLIN};
        if (poll(&watched, 1, PTOP_PROGRESS_PERIOD_MS) <= 0)
            continue;
        const ssize_t count = read(self->text, into, capacity);
        if (count > 0) {
            *got = (size_t)count;
            self->done += *got;
            return true;
        }
        TRY(count == 0 ? finish(self, err) : errno == EINTR || fail_to("hear perf", errno, err));
    }
    *got = PTOP_MIN(capacity, self->unread.len);
    memcpy(into, self->unread.at, *got);
    self->unread = ptop_text_slice(self->unread, *got, self->unread.len);
    return true;
}

static void conversion_close(struct ptop_stream *stream) {
    struct conversion *self = (struct conversion *)stream;
    if (self->perf) {
        kill(self->perf, SIGKILL);
        wait_for_perf(self);
    }
    if (self->text >= 0)
        close(self->text);
    if (self->complaints >= 0)
        close(self->complaints);
    free(self);
}

static bool replace_by_text(struct ptop_stream **stream, int data,
                            struct ptop_load_progress progress, struct ptop_error *err) {
    struct conversion *self;
    TRY(PTOP_NEW(self, 1, err));
    *self = (struct conversion){{conversion_read, conversion_close},
                                progress,
                                .text = -1,
                                .complaints = -1,
                                .unread = {"", 0}};
    const bool ok = start_perf(self, data, err);
    ptop_stream_close(*stream);
    *stream = &self->stream;
    return ok;
}

/* -1 unless it is a regular file, and not compressed. */
static int open_in_place(const char *location) {
    struct stat status;
    if (strcmp(location, "-") == 0 || stat(location, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    char start[MAGIC_BYTES];
    const int data = open(location, O_RDONLY | O_CLOEXEC);
    if (data < 0 || (pread(data, start, sizeof start, 0) == sizeof start &&
                     is_magic((struct ptop_text){start, sizeof start})))
        return data;
    close(data);
    return -1;
}

bool ptop_convert_perf_data(struct ptop_stream **stream, const char *location,
                            struct ptop_load_progress progress, struct ptop_error *err) {
    struct ptop_text head;
    TRY(ptop_stream_peek(stream, MAGIC_BYTES, &head, err));
    if (!is_magic(head))
        return true;
    int data = open_in_place(location);
    const bool ok = (data >= 0 || copy_to_file(*stream, &data, err)) &&
                    replace_by_text(stream, data, progress, err);
    if (data >= 0)
        close(data);
    return ok;
}
