#include "importers/io/input.h"

#include <stdlib.h>

#include "importers/encoding/utf16.h"
#include "importers/formats/ptop/chunk.h"
#include "importers/formats/ptop/lock.h"
#include "importers/io/compression/decompress.h"
#include "importers/io/file.h"
#include "importers/io/http/url.h"
#include "importers/io/read_ahead.h"
#include "importers/io/ssh/ssh.h"

/* About half a second of gzip, so that an error still comes quickly. */
enum { DAMAGE_SEARCH_BYTES = 256 << 20 };

static bool decompress(struct ptop_input *input, struct ptop_error *err) {
    return ptop_decompress(&input->stream, PTOP_MAX_DECOMPRESSED_BYTES, &input->is_compressed, err);
}

static bool open_url(const char *url, const struct ptop_input_options *options,
                     struct ptop_input *out, struct ptop_error *err) {
    TRY(ptop_http_open(url, options->http, options->progress, &out->stream, &out->redirect, err));
    return out->redirect || decompress(out, err);
}

static bool open_remote(const char *url, const struct ptop_input_options *options,
                        struct ptop_input *out, struct ptop_error *err) {
    TRY(ptop_ssh_open(url, options->follows, options->progress, &out->stream,
                      &out->is_being_recorded, err));
    if (options->follows && out->is_being_recorded)
        out->growth = PTOP_GROWING_FILE;
    return out->growth != PTOP_STATIC || decompress(out, err);
}

/* A command answers only at the end of a recording, so it leaves the processors to that until then,
 * and holds the bytes as they come: they are far smaller than their events. */
static bool sniff_pipe(struct ptop_input *input, bool follows, struct ptop_error *err) {
    enum { MOST_HELD_BYTES = 256 << 20 };
    struct ptop_text head;
    TRY(ptop_stream_peek(&input->stream, NATIVE_MAGIC_BYTES, &head, err));
    if (!ptop_text_is(head, NATIVE_MAGIC))
        return true;
    input->growth = follows ? PTOP_GROWING_PIPE : PTOP_STATIC;
    return follows || ptop_stream_peek(&input->stream, MOST_HELD_BYTES, &head, err);
}

static bool open_file(const char *path, const struct ptop_input_options *options,
                      struct ptop_input *out, struct ptop_error *err) {
    struct ptop_file *file;
    TRY(ptop_file_open(path, options->progress, &file, err));
    out->stream = &file->stream;
    if (!file->is_regular)
        return decompress(out, err) && sniff_pipe(out, options->follows, err);
    if (options->follows && ptop_is_growing(file->descriptor)) {
        file->waits_for_writer = true;
        out->growth = PTOP_GROWING_FILE;
        return true;
    }
    TRY(ptop_await_recorder(file->descriptor, PTOP_RECORDER_WAIT_MS, options->progress,
                            &out->is_being_recorded, err));
    TRY(decompress(out, err));
    /* Reading ahead in a pipe would hold back bytes that have come until more do. */
    if (out->is_compressed)
        ptop_read_ahead(&out->stream, &file->progress);
    else if (strcmp(path, "-") != 0)
        out->file = file;
    return true;
}

bool ptop_input_open(const char *location, const struct ptop_input_options *options,
                     struct ptop_input *out, struct ptop_error *err) {
    *out = (struct ptop_input){0};
    struct ptop_url url;
    const bool opened = ptop_is_ssh(location)            ? open_remote(location, options, out, err)
                        : ptop_url_parse(location, &url) ? open_url(location, options, out, err)
                                                         : open_file(location, options, out, err);
    if (opened &&
        (out->redirect || out->growth != PTOP_STATIC || ptop_decode_text(&out->stream, err)))
        return true;
    ptop_input_close(out);
    return false;
}

void ptop_input_close(struct ptop_input *input) {
    ptop_stream_close(input->stream);
    free(input->redirect);
    *input = (struct ptop_input){0};
}

static bool blames_content(enum ptop_code code) {
    return code == PTOP_E_JSON || code == PTOP_E_UNKNOWN_FORMAT || code == PTOP_E_INVALID ||
           code == PTOP_E_INCOMPATIBLE;
}

void ptop_input_find_cause(struct ptop_input *input, struct ptop_error *err) {
    if (!input->is_compressed || !blames_content(err->code))
        return;
    char discarded[32 << 10];
    struct ptop_error cause;
    size_t got = 1;
    for (size_t seen = 0; got && seen < DAMAGE_SEARCH_BYTES; seen += got) {
        if (!input->stream->read(input->stream, discarded, sizeof discarded, &got, &cause)) {
            if (cause.code == PTOP_E_COMPRESSION || cause.code == PTOP_E_CANCELLED)
                *err = cause;
            return;
        }
    }
}

static struct ptop_text last_segment(struct ptop_text path) {
    struct ptop_text last = {"", 0}, segment;
    while (ptop_text_split(&path, '/', &segment))
        if (segment.len)
            last = segment;
    return last;
}

struct ptop_text ptop_input_title(const char *location) {
    struct ptop_url url;
    if (ptop_is_ssh(location) || !ptop_url_parse(location, &url))
        return last_segment(ptop_text_of(ptop_file_label(location)));
    struct ptop_text name = last_segment(url.shown_path);
    return name.len ? name : url.host;
}
