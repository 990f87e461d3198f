/* importers/formats/import.h: from a stream to a profile, whatever the format. */
#ifndef PTOP_IMPORTERS_FORMATS_IMPORT_H
#define PTOP_IMPORTERS_FORMATS_IMPORT_H

#include "core/model/profile.h"
#include "importers/formats/format.h"
#include "importers/io/load_progress.h"
#include "importers/io/stream.h"

#define PTOP_KNOWN_FORMATS                                                                         \
    "a .ptop file, a ProfileCapture, a Firefox Profiler file (Gecko, processed, JSLB or samply), " \
    "perf.data, perf script text, folded stacks, pprof, JFR, a stack dump, trace events, a "       \
    "DevTools recording, "                                                                         \
    "a Perfetto trace, a .cpuprofile or a speedscope file"
#define PTOP_FORMATS_HINT \
    "Check that this is the right file; man ptop-formats lists what ptop reads."

enum ptop_match { PTOP_MATCH_NO, PTOP_MATCH_MAYBE, PTOP_MATCH_SURE };

struct ptop_background_jobs;
struct ptop_file;
struct ptop_numbering;
struct ptop_slabs;

/* Zeroed options will do. */
struct ptop_import_options {
    enum ptop_format format;      /* as the user named it */
    const struct ptop_file *file; /* the stream's bytes, for a reader that seeks; may be NULL */
    struct ptop_load_progress progress;
    const char *const *symbol_directories;
    size_t symbol_directory_count;
};

/* What a format's reader fills. */
struct ptop_import {
    struct ptop_profile *profile;
    struct ptop_background_jobs *jobs; /* a reader awaits its jobs before freeing their data */
    struct ptop_numbering *numbering;  /* NULL unless a Firefox Profiler link needs it */
    const struct ptop_slabs *slabs;    /* NULL unless the JSON came out of a JSLB container */
    struct ptop_import_options options;
};

/* Text has no signature, and one stack or perf's comments can fill many pages. */
enum { PTOP_LONG_HEAD_BYTES = 256 << 10 };

/* A format, or a family of formats, that can be detected from its first bytes. If no importer is
 * sure after a few bytes, each is given a longer prefix, and the first that may match reads the
 * input. */
struct ptop_importer {
    enum ptop_match (*sniff)(struct ptop_text head);
    bool (*read)(struct ptop_stream *in, struct ptop_import *import, struct ptop_error *err);
};

/* Finds the format from the content, reads all of it into a new profile, and publishes that.
 * `numbering` may be NULL. The caller closes *stream, and frees the numbering, whatever happens.
 * On failure *out is NULL. */
bool ptop_import(struct ptop_stream **stream, struct ptop_numbering *numbering,
                 struct ptop_profile **out, struct ptop_error *err);
/* The same with options. Input in another format than one that they name is an error. */
bool ptop_import_as(struct ptop_import_options options, struct ptop_stream **stream,
                    struct ptop_numbering *numbering, struct ptop_profile **out,
                    struct ptop_error *err);

#endif
