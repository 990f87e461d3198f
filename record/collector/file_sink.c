#include "record/collector/file_sink.h"

#include <poll.h>
#include <stdlib.h>

#include "importers/formats/ptop/writer.h"
#include "record/collector/system.h"

/* The writer does not know the file's name. */
static bool name_the_file(const struct ptop_file_sink *file, struct ptop_error *err) {
    const struct ptop_error cause = *err;
    return PTOP_FAIL(err, cause.code, cause.expected, cause.hint, "%s: %s", file->output.path,
                     cause.message);
}

static bool open_writer(struct ptop_file_sink *file, struct ptop_error *err) {
    if (file->writer)
        return true;
    TRY(ptop_output_vacate(&file->output, err));
    TRY(ptop_writer_open(file->output.descriptor, file->profile, (uint32_t)file->root_pid,
                         &file->writer, err) ||
        name_the_file(file, err));
    file->has_written = true;
    return true;
}

static bool start(struct ptop_sink *sink, struct ptop_profile *profile, int32_t root_pid,
                  struct ptop_error *err) {
    struct ptop_file_sink *file = (struct ptop_file_sink *)sink;
    file->profile = profile;
    file->root_pid = root_pid;
    /* An existing file is overwritten only once there is something to write. */
    return file->output.kind == PTOP_OUTPUT_OCCUPIED || file->waits_for_content ||
           open_writer(file, err);
}

static bool flush(struct ptop_sink *sink, bool is_hurried, struct ptop_error *err) {
    struct ptop_file_sink *file = (struct ptop_file_sink *)sink;
    TRY(open_writer(file, err));
    ptop_writer_hurry(file->writer, is_hurried);
    return ptop_writer_flush(file->writer, PTOP_FLUSH_AND_EMPTY, err) || name_the_file(file, err);
}

static bool is_blocked(const struct ptop_sink *sink) {
    const struct ptop_file_sink *file = (const struct ptop_file_sink *)sink;
    return poll(&(struct pollfd){.fd = file->output.descriptor, .events = POLLOUT}, 1, 0) == 0;
}

static bool finish(struct ptop_sink *sink, struct ptop_error *err) {
    struct ptop_file_sink *file = (struct ptop_file_sink *)sink;
    TRY(open_writer(file, err));
    TRY(ptop_writer_finish(file->writer, err) || name_the_file(file, err));
    return ptop_output_close(&file->output, err);
}

static uint64_t close_file(struct ptop_sink *sink, bool is_empty) {
    struct ptop_file_sink *file = (struct ptop_file_sink *)sink;
    if (is_empty)
        ptop_output_abandon(&file->output);
    ptop_close(&file->output.descriptor);
    return file->writer ? ptop_writer_size(file->writer) : 0;
}

static void free_sink(struct ptop_sink *sink) {
    struct ptop_file_sink *file = (struct ptop_file_sink *)sink;
    ptop_writer_free(file->writer);
    ptop_output_abandon(&file->output);
    free(file);
}

bool ptop_file_sink_new(const struct ptop_record_options *options, const char *program,
                        struct ptop_file_sink **out, struct ptop_error *err) {
    static const struct ptop_sink_ops ops = {start,  flush,      is_blocked,
                                             finish, close_file, free_sink};
    TRY(PTOP_NEW(*out, 1, err));
    (*out)->sink.ops = &ops;
    if (ptop_output_open(&(*out)->output, options, program, err))
        return true;
    free(*out);
    *out = NULL;
    return false;
}
