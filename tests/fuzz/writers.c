/* Whatever ptop writes, it must be able to read. */
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "importers/formats/import.h"
#include "importers/io/compression/decompress.h"
#include "tests/fuzz/exercise.h"
#include "tui/commands/output/writing.h"

/* Through standard output, because a file would be synced to the disk. */
static bool finish(struct writing *writing, enum ptop_export_format format,
                   struct ptop_buffer *out) {
    const int file = memfd_create("written", 0), saved = dup(STDOUT_FILENO);
    dup2(file, STDOUT_FILENO);
    const struct ptop_export_options options = {.path = "-", .format = format};
    const bool ok = writing_finish(writing, options, &fuzz_error);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    const size_t size = (size_t)lseek(file, 0, SEEK_END);
    REQUIRE(ptop_buffer_reserve(out, size, &fuzz_error));
    out->len = (size_t)pread(file, out->at, size, 0);
    close(file);
    return ok;
}

/* Years, and exabytes. Other formats have narrower limits than the model, and may refuse more. */
static bool is_plausible(const struct ptop_profile *profile) {
    const double largest = 1e18;
    TRY(fabs((double)profile->extent.start) + fabs((double)profile->extent.end) < largest);
    for (uint32_t t = 0; t < profile->threads.len; t++) {
        const struct ptop_thread *thread = &profile->threads.at[t];
        for (uint32_t s = 0; s < thread->series.len; s++)
            for (uint32_t row = 0; row < thread->series.at[s].len; row++)
                TRY(fabs(ptop_sample_weight(&thread->series.at[s], row)) < largest);
        for (uint32_t m = 0; m < thread->markers.len; m++)
            TRY(fabs((double)thread->markers.at[m].time.start) < largest &&
                fabs((double)thread->markers.at[m].time.end) < largest);
    }
    for (uint32_t f = 0; f < profile->frames.len; f++)
        TRY(fabs((double)profile->frames.at[f].time.start) < largest &&
            fabs((double)profile->frames.at[f].time.end) < largest);
    for (uint32_t c = 0; c < profile->counters.len; c++)
        for (uint32_t row = 0; row < profile->counters.at[c].len; row++)
            TRY(fabs(profile->counters.at[c].value[row]) < largest &&
                fabs((double)profile->counters.at[c].time[row]) < largest);
    return true;
}

static struct ptop_profile *read_back(struct ptop_text bytes, enum ptop_export_format format,
                                      const struct ptop_profile *written, struct random *random) {
    if (format == PTOP_EXPORT_SVG || bytes.len == 0)
        return NULL;
    struct ptop_stream *stream = trickle_of(bytes, random);
    struct ptop_profile *copy;
    REQUIRE(ptop_decompress(&stream, UINT64_MAX, &(bool){false}, &fuzz_error));
    ptop_import(&stream, NULL, &copy, &fuzz_error);
    ptop_stream_close(stream);
    /* Folded stacks have no magic, so a few odd names may not pass for them, or pass for JSON. */
    if (!copy && format == PTOP_EXPORT_FOLDED &&
        (fuzz_error.code == PTOP_E_UNKNOWN_FORMAT || fuzz_error.code == PTOP_E_JSON))
        return NULL;
    if (!copy && (format == PTOP_EXPORT_NATIVE || is_plausible(written)))
        fuzz_fail(ptop_export_info(format)->name, __FILE__, __LINE__);
    if (format == PTOP_EXPORT_NATIVE && copy->completeness.status == PTOP_PARTIAL &&
        written->completeness.status != PTOP_PARTIAL)
        fuzz_fail(ptop_string(copy, copy->completeness.reason), __FILE__, __LINE__);
    return copy;
}

/* NULL if it was refused, or cannot be read. */
static struct ptop_profile *convert(struct ptop_profile *profile, const struct ptop_query *query,
                                    enum ptop_export_format format, bool is_twice,
                                    struct random *random) {
    const struct ptop_export_options options = {.format = format};
    const struct ptop_capture capture = {.profile = profile};
    struct writing writing = {0};
    struct ptop_buffer bytes = {0};
    struct ptop_profile *copy = NULL;
    if (writing_add(&writing, &options, &capture, query, !is_twice, &fuzz_error) &&
        (!is_twice || writing_add(&writing, &options, &capture, query, false, &fuzz_error)) &&
        finish(&writing, format, &bytes))
        copy = read_back(ptop_buffer_text(&bytes), format, writing.profile, random);
    else
        require_explanation();
    ptop_buffer_free(&bytes);
    writing_free(&writing);
    return copy;
}

void exercise_recording(struct ptop_profile *profile, struct random *random) {
    struct ptop_profile *copy =
        convert(profile, &(struct ptop_query){0}, PTOP_EXPORT_NATIVE, false, random);
    REQUIRE(copy);
    exercise_profile(copy, random);
    ptop_profile_free(copy);
}

void exercise_writer(struct ptop_profile *profile, const struct ptop_query *query,
                     struct random *random) {
    const enum ptop_export_format format =
        PTOP_EXPORT_NATIVE + random_below(random, PTOP_EXPORT_FORMAT_COUNT - PTOP_EXPORT_NATIVE);
    const bool is_twice = one_in(random, 4);
    /* Only a forged .ptop file has a phase log that breaks the rules, and it is copied as it is. */
    if (format == PTOP_EXPORT_CAPTURE && profile->phase_log.present &&
        strcmp(profile->format, "ptop") == 0)
        return;
    ptop_profile_free(convert(profile, query, format, is_twice, random));
}
