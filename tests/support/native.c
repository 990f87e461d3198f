#include "tests/support/native.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static void release_recording(void *pointer) {
    struct recording *recording = pointer;
    ptop_writer_free(recording->writer);
    close(recording->descriptor);
    free(recording);
}

struct recording *recording_start(struct ptop_profile *profile, uint32_t root_pid) {
    struct recording *recording;
    MUST(PTOP_NEW(recording, 1, &test_error));
    recording->path = scratch_path();
    recording->descriptor = open(recording->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    own(recording, release_recording);
    MUST(ptop_writer_open(recording->descriptor, profile, root_pid, &recording->writer,
                          &test_error));
    return recording;
}

struct ptop_text bytes_of_file(const char *path) {
    struct ptop_text bytes;
    MUST(try_read_source(path, (struct ptop_input_options){0}, &bytes));
    return bytes;
}

struct ptop_text as_native(struct ptop_profile *profile) {
    const struct recording *recording = recording_start(profile, 0);
    MUST(ptop_writer_finish(recording->writer, &test_error));
    return bytes_of_file(recording->path);
}

struct ptop_profile *profile_from_native(struct ptop_text bytes) {
    struct ptop_profile *profile = try_profile_from_bytes(bytes.at, bytes.len);
    MUST(profile);
    return profile;
}

struct ptop_text specimen_file(void) {
    struct ptop_profile *profile = empty_profile();
    const struct recording *recording = recording_start(profile, 4242);
    for (unsigned step = 0; step < SPECIMEN_STEPS; step++) {
        specimen_extend(profile, step);
        MUST(ptop_writer_flush(recording->writer, PTOP_FLUSH_AND_EMPTY, &test_error));
    }
    MUST(ptop_writer_finish(recording->writer, &test_error));
    return bytes_of_file(recording->path);
}
