#include "record/collector/flight/last_seconds.h"

#include <stdlib.h>

#include "core/extract/extract.h"
#include "core/model/builder.h"
#include "core/model/recording/trim.h"
#include "core/query/prepare.h"
#include "record/collector/system.h"

enum { TRIM_INTERVAL = PTOP_NS_PER_S, MOST_EVENT_BYTES = 512 << 20 };

static bool start(struct ptop_sink *sink, struct ptop_profile *profile, int32_t root_pid,
                  struct ptop_error *err) {
    (void)err;
    struct ptop_last_seconds *last = (struct ptop_last_seconds *)sink;
    last->profile = profile;
    last->root_pid = root_pid;
    return true;
}

/* An extract has only the stacks and names that its events use. */
static bool extract_window(struct ptop_last_seconds *last, struct ptop_error *err) {
    struct ptop_profile *profile = last->profile;
    const struct ptop_query query = {.last = last->length};
    struct ptop_extract extract = {0};
    ptop_profile_publish(profile);
    const struct ptop_range all = profile->extent;
    const int64_t start = PTOP_MAX(all.end - last->length,
                                   profile->trimmed.events ? profile->trimmed.until : all.start);
    const bool ok =
        ptop_query_prepare(profile, &query, err) &&
        ptop_extract_add(&extract, profile, "", &query, err) &&
        (start <= all.start ||
         ptop_add_warning(
             extract.profile, err,
             "only the last %.4g s were kept; the %.4g s before were left out on purpose",
             (double)(all.end - start) / PTOP_NS_PER_S,
             (double)(start - all.start) / PTOP_NS_PER_S));
    ptop_profile_free(last->window);
    last->window = extract.profile;
    extract.profile = NULL;
    ptop_extract_free(&extract);
    return ok;
}

static bool write_window(struct ptop_last_seconds *last, struct ptop_sink *file,
                         struct ptop_error *err) {
    return extract_window(last, err) && file->ops->start(file, last->window, last->root_pid, err) &&
           file->ops->finish(file, err);
}

bool ptop_name_saved_file(const struct ptop_output *output, uint32_t *count,
                          struct ptop_buffer *out, struct ptop_error *err) {
    const bool has_name = output->kind != PTOP_OUTPUT_STREAM && !output->is_standard;
    struct ptop_text stem = ptop_text_of(has_name ? output->path : "capture");
    ptop_text_strip_suffix(&stem, ".ptop");
    do {
        out->len = 0;
        TRY(ptop_buffer_printf(out, err, "%.*s.saved-%u.ptop", (int)stem.len, stem.at, ++*count));
    } while (access(out->at, F_OK) == 0);
    return true;
}

/* A failure does not end the recording. */
static void save(struct ptop_last_seconds *last) {
    struct ptop_buffer path = {0};
    struct ptop_file_sink *file = NULL;
    struct ptop_error failure;
    const bool ok =
        (last->saves_to
             ? ptop_buffer_append(&path, ptop_text_of(last->saves_to), &failure)
             : ptop_name_saved_file(&last->file->output, &last->saved_count, &path, &failure)) &&
        ptop_file_sink_new(&(struct ptop_record_options){.output = path.at,
                                                         .replaces_output = last->saves_to != NULL},
                           "", &file, &failure) &&
        write_window(last, &file->sink, &failure);
    if (file)
        file->sink.ops->free(&file->sink);
    ptop_profile_free(last->window);
    last->window = NULL;
    last->on_saved(path.at, ok ? NULL : &failure);
    ptop_buffer_free(&path);
}

static bool flush(struct ptop_sink *sink, bool is_hurried, struct ptop_error *err) {
    (void)is_hurried;
    struct ptop_last_seconds *last = (struct ptop_last_seconds *)sink;
    struct ptop_profile *profile = last->profile;
    if (atomic_exchange(last->is_wanted, false))
        save(last);
    if (ptop_now() < last->next_trim)
        return true;
    last->next_trim = ptop_now() + TRIM_INTERVAL;
    ptop_profile_publish(profile);
    return ptop_trim_before(profile, profile->extent.end - last->length, err) &&
           (ptop_footprint_of(profile).events <= MOST_EVENT_BYTES ||
            ptop_trim_oldest(profile, MOST_EVENT_BYTES / 2, err));
}

static bool is_blocked(const struct ptop_sink *sink) {
    (void)sink;
    return false;
}

static bool finish(struct ptop_sink *sink, struct ptop_error *err) {
    struct ptop_last_seconds *last = (struct ptop_last_seconds *)sink;
    return write_window(last, &last->file->sink, err);
}

static uint64_t close_file(struct ptop_sink *sink, bool is_empty) {
    struct ptop_sink *file = &((struct ptop_last_seconds *)sink)->file->sink;
    return file->ops->close(file, is_empty);
}

static void free_sink(struct ptop_sink *sink) {
    struct ptop_last_seconds *last = (struct ptop_last_seconds *)sink;
    last->file->sink.ops->free(&last->file->sink);
    ptop_profile_free(last->window);
    free(last);
}

bool ptop_last_seconds_new(struct ptop_file_sink *file, int64_t length, _Atomic bool *is_wanted,
                           ptop_saved_callback *on_saved, struct ptop_last_seconds **out,
                           struct ptop_error *err) {
    static const struct ptop_sink_ops ops = {start,  flush,      is_blocked,
                                             finish, close_file, free_sink};
    if (!PTOP_NEW(*out, 1, err)) {
        file->sink.ops->free(&file->sink);
        return false;
    }
    **out = (struct ptop_last_seconds){
        {&ops}, is_wanted, .file = file, .on_saved = on_saved, .length = length};
    return true;
}
