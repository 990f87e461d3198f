#include "tui/commands/top/live_view.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "importers/follow/follower.h"
#include "record/collector/system.h"
#include "tui/cli/allocator.h"
#include "tui/commands/record/session.h"
#include "tui/remote/served.h"
#include "tui/state/notice.h"
#include "tui/viewer/explore.h"

enum { FREQUENCY = 1000, START_POLL_MS = 10, COPY_BYTES = 1 << 20 };
#define PATIENCE (10 * (int64_t)PTOP_NS_PER_S)

struct descriptor_path {
    char text[32];
};

/* Each opening of it has a position and locks of its own, as with any file. */
static struct descriptor_path path_of(int descriptor) {
    struct descriptor_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
    return path;
}

/* It is kept open for reading only, or the viewer would take ptop top for a writer. */
static bool create_capture(FILE **out, struct ptop_error *err) {
    const char *chosen = getenv("TMPDIR"), *folder = chosen && *chosen ? chosen : "/tmp";
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/ptop-XXXXXX", folder);
    int created = mkostemp(path, O_CLOEXEC);
    *out = created >= 0 && unlink(path) == 0 ? fopen(path_of(created).text, "re") : NULL;
    const int cause = errno;
    ptop_close(&created);
    return *out || PTOP_FAIL(err, PTOP_E_WRITE, "a directory for temporary files",
                             "Set TMPDIR to a directory that can be written.",
                             "cannot create a file in %s: %s", folder, strerror(cause));
}

static bool record_job(int socket, const void *options, struct ptop_error *err) {
    (void)socket;
    struct session session = {.options = *(const struct ptop_record_options *)options};
    const bool ok = session_attach(&session, &(int){0}, err);
    session_free(&session);
    return ok;
}

static void stop_recorder(struct live_view *live) {
    if (ptop_worker_is_running(&live->recorder))
        kill(live->recorder.pid, SIGTERM);
    ptop_worker_stop(&live->recorder);
}

static bool has_content(FILE *capture) {
    struct stat status;
    return fstat(fileno(capture), &status) == 0 && status.st_size > 0;
}

static bool await_start(struct ptop_worker *recorder, FILE *capture, int32_t pid,
                        struct ptop_error *err) {
    const int64_t deadline = ptop_now() + PATIENCE;
    char message[PTOP_LARGEST_MESSAGE];
    while (!has_content(capture) && ptop_worker_is_running(recorder) && ptop_now() < deadline) {
        poll(&(struct pollfd){recorder->socket, POLLIN, 0}, 1, START_POLL_MS);
        ptop_worker_receive(recorder, message);
    }
    if (recorder->has_failed)
        *err = recorder->failure;
    return !recorder->has_failed &&
           (has_content(capture) || REFUSE(err, "nothing could be recorded of process %d", pid));
}

bool live_view_attach(struct live_view *live, const struct ptop_live_process *process,
                      struct ptop_error *err) {
    const int32_t pid = process->id.pid;
    FILE *capture;
    TRY(ptop_process_still_runs(process->id) || REFUSE(err, "process %d has ended", pid));
    TRY(create_capture(&capture, err));
    const struct descriptor_path path = path_of(fileno(capture));
    const struct ptop_record_options options = {
        .output = path.text,
        .pids = &pid,
        .pid_count = 1,
        .frequency = FREQUENCY,
        .symbol_directories = live->settings->symbol_directories.at,
        .symbol_directory_count = live->settings->symbol_directories.len};
    ptop_worker_finish(&live->recorder, ptop_now() + PATIENCE);
    if (!ptop_worker_start(&live->recorder, record_job, &options, fileno(capture), err) ||
        !await_start(&live->recorder, capture, pid, err)) {
        stop_recorder(live);
        fclose(capture);
        return false;
    }
    if (live->capture)
        fclose(live->capture);
    live->capture = capture;
    live->pid = pid;
    memcpy(live->name, process->stat.name, sizeof process->stat.name);
    return true;
}

static bool rename_capture(const struct live_view *live, struct ptop_capture *capture,
                           struct ptop_error *err) {
    struct ptop_buffer name = {0};
    TRY(ptop_buffer_printf(&name, err, "%s (%d)", live->name, live->pid));
    free(capture->name);
    capture->name = name.at;
    return true;
}

bool live_view_show(struct live_view *live, struct ptop_error *err) {
    const struct settings *settings = live->settings;
    const uint64_t mib = settings->memory_mib ? settings->memory_mib : PTOP_USUAL_FOLLOW_MIB;
    /* The recorder has named what it can, and nothing here should wait for a symbol server. */
    const struct ptop_load_options loading = {.keep_addresses = true, .follow_memory = mib << 20};
    struct ptop_capture capture = {0};
    const struct explore_options options = {.query = &capture.query,
                                            .frame_budget = settings->frame_budget,
                                            .source_directories =
                                                settings_source_directories(settings),
                                            .invocation.words = ptop_text_of("FILE"),
                                            .returns_on_back = true};
    const bool ok = ptop_load(path_of(fileno(live->capture)).text, &loading, &capture, err) &&
                    rename_capture(live, &capture, err) && explore(&capture, &options, err);
    stop_recorder(live);
    ptop_capture_free(&capture);
    allocator_trim();
    return ok;
}

static bool copy(FILE *capture, const struct ptop_output *output, struct ptop_error *err) {
    off_t position = 0;
    ssize_t sent;
    while ((sent = sendfile(output->descriptor, fileno(capture), &position, COPY_BYTES)) > 0)
        continue;
    return sent == 0 || REFUSE(err, "cannot write %.300s: %s", output->path, strerror(errno));
}

bool live_view_save(struct live_view *live, struct ptop_output *out, struct ptop_error *err) {
    TRY(live->capture || REFUSE(err, "there is nothing to write yet: open a process first"));
    ptop_worker_finish(&live->recorder, ptop_now() + PATIENCE);
    if (served()) {
        struct served_reply reply;
        TRY(served_send_file(fileno(live->capture), FILE_OF_PROCESS, live->name, &reply, err));
        snprintf(out->path, sizeof out->path, "%s on your machine", reply.path);
        return true;
    }
    const bool ok = ptop_output_open(out, &(struct ptop_record_options){0}, live->name, err) &&
                    copy(live->capture, out, err) && ptop_output_close(out, err);
    ptop_output_abandon(out);
    if (!ok)
        err->hint = "";
    return ok;
}

void live_view_free(struct live_view *live) {
    stop_recorder(live);
    ptop_worker_finish(&live->recorder, ptop_now() + PATIENCE);
    if (live->capture)
        fclose(live->capture);
}
