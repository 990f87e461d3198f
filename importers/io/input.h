/* importers/io/input.h: opens a path, "-" or a URL as a stream of the profile's own
 * bytes: decompressed, in UTF-8, and without a byte-order mark. */
#ifndef PTOP_IMPORTERS_IO_INPUT_H
#define PTOP_IMPORTERS_IO_INPUT_H

#include "importers/io/http/http.h"

struct ptop_file;

struct ptop_input_options {
    struct ptop_load_progress progress;
    struct ptop_http_policy http;
    bool follows; /* a .ptop file that is being written ends only when its writer does */
};

enum ptop_growth {
    PTOP_STATIC,
    PTOP_GROWING_FILE, /* a .ptop file, whose bytes wait until they are read */
    PTOP_GROWING_PIPE, /* a .ptop stream, whose writer waits until they are */
};

/* Has either a stream or, when the policy stopped at a redirect, that redirect's target. */
struct ptop_input {
    struct ptop_stream *stream;
    const struct ptop_file *file; /* the regular file that the stream reads as it is, or NULL */
    char *redirect;
    bool is_compressed;
    bool is_being_recorded;  /* a .ptop file that its recorder still holds */
    enum ptop_growth growth; /* PTOP_STATIC unless the options follow */
};

/* On failure *out is zeroed. */
bool ptop_input_open(const char *location, const struct ptop_input_options *options,
                     struct ptop_input *out, struct ptop_error *err);
void ptop_input_close(struct ptop_input *input);

/* Damaged compressed data can yield garbage long before its checksum fails. After a reader has
 * rejected the content, this reads further, and replaces the error if it finds such damage. */
void ptop_input_find_cause(struct ptop_input *input, struct ptop_error *err);

/* The last part of the path, else the host. Borrowed from `location`; holds no credentials. */
struct ptop_text ptop_input_title(const char *location);

#endif
