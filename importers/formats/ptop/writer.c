#include "importers/formats/ptop/writer.h"

#include <stdlib.h>

#include "importers/formats/ptop/write_rows.h"

struct ptop_writer {
    struct ptop_profile *profile;
    struct native_output output;
    struct written written;
    bool has_failed;
    struct ptop_error failure;
};

static bool outcome(struct ptop_writer *writer, bool ok, struct ptop_error *err) {
    writer->has_failed = !ok;
    if (!ok)
        *err = writer->failure;
    return ok;
}

bool ptop_writer_open(int descriptor, struct ptop_profile *profile, uint32_t root_pid,
                      struct ptop_writer **out, struct ptop_error *err) {
    TRY(PTOP_NEW(*out, 1, err));
    struct ptop_writer *writer = *out;
    writer->profile = profile;
    if (native_output_open(&writer->output, descriptor, root_pid, &writer->failure))
        return true;
    *err = writer->failure;
    ptop_writer_free(writer);
    *out = NULL;
    return false;
}

/* A thread that is busy keeps its memory for the next rows; one that has gone quiet does not. */
static void empty_thread(struct ptop_thread *thread) {
    for (uint32_t i = 0; i < thread->series.len; i++) {
        struct ptop_series *series = &thread->series.at[i];
        const ptop_measure_id measure = series->measure;
        if (series->len == 0)
            ptop_series_free(series);
        series->measure = measure;
        series->len = series->blocks.len = 0;
    }
    if (thread->markers.len == 0) {
        free(thread->markers.at);
        thread->markers.at = NULL;
        thread->markers.cap = 0;
    }
    thread->markers.len = 0;
}

static void empty_events(struct ptop_profile *profile, struct written *written) {
    for (uint32_t i = 0; i < profile->threads.len; i++)
        empty_thread(&profile->threads.at[i]);
    for (uint32_t i = 0; i < profile->counters.len; i++)
        profile->counters.at[i].len = 0;
    profile->payloads.len = 1; /* the empty payload */
    profile->payloads.at[1] = '\0';
    ptop_map_free(&written->events);
    written->emptied_frames += profile->frames.len;
    written->rows[TABLE_FRAMES] = profile->frames.len = 0;
}

bool ptop_writer_flush(struct ptop_writer *writer, enum ptop_flush mode, struct ptop_error *err) {
    const bool ok = !writer->has_failed &&
                    native_write_rows(&writer->output, writer->profile, &writer->written) &&
                    native_output_flush(&writer->output);
    if (mode == PTOP_FLUSH_AND_EMPTY)
        empty_events(writer->profile, &writer->written);
    return outcome(writer, ok, err);
}

void ptop_writer_hurry(struct ptop_writer *writer, bool is_hurried) {
    writer->output.is_hurried = is_hurried;
}

bool ptop_writer_finish(struct ptop_writer *writer, struct ptop_error *err) {
    return ptop_writer_flush(writer, PTOP_FLUSH_KEEP, err) &&
           outcome(writer, native_output_end(&writer->output), err);
}

uint64_t ptop_writer_size(const struct ptop_writer *writer) {
    return writer->output.size;
}

void ptop_writer_free(struct ptop_writer *writer) {
    if (!writer)
        return;
    native_output_free(&writer->output);
    native_written_free(&writer->written);
    free(writer);
}
