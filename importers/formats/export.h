/* importers/formats/export.h: a whole profile to a file that another tool reads. */
#ifndef PTOP_IMPORTERS_FORMATS_EXPORT_H
#define PTOP_IMPORTERS_FORMATS_EXPORT_H

#include "core/model/profile.h"

#define PTOP_EXPORT_NAMES "ptop, firefox, profile-capture, trace-event, pprof, folded or svg"
#define PTOP_EXPORT_EXTENSIONS ".ptop, .json, .capture.json, .trace.json, .pprof, .folded or .svg"

enum ptop_export_format {
    PTOP_EXPORT_BY_EXTENSION,
    PTOP_EXPORT_NATIVE,
    PTOP_EXPORT_FIREFOX,
    PTOP_EXPORT_CAPTURE,
    PTOP_EXPORT_TRACE,
    PTOP_EXPORT_PPROF,
    PTOP_EXPORT_FOLDED,
    PTOP_EXPORT_SVG,
    PTOP_EXPORT_FORMAT_COUNT,
};

struct ptop_export_info {
    const char *name, *title;
    const char *extensions[4]; /* the usual one first; NULL after the last */
};

const struct ptop_export_info *ptop_export_info(enum ptop_export_format format);
/* In any case; there are a few other spellings, such as "trace". */
bool ptop_export_format_named(const char *name, enum ptop_export_format *out);

struct ptop_export_options {
    const char *path; /* "-" is standard output */
    enum ptop_export_format format;
    bool replaces;     /* a file that has something in it */
    bool is_private;   /* as in core/base/private_file.h; a .ptop file always is */
    const char *title; /* of the capture, for formats that show one; may be NULL */
};

/* PTOP_EXPORT_BY_EXTENSION when neither the options nor the path's extension name one. */
enum ptop_export_format ptop_export_format_of(const struct ptop_export_options *options);
bool ptop_export_is_to_stdout(const struct ptop_export_options *options);

struct ptop_export_lines {
    char **at;
    uint32_t len, cap;
};

/* The texts may quote the capture. */
struct ptop_export_report {
    enum ptop_export_format format;
    uint64_t bytes;
    struct ptop_export_lines omitted; /* what the format cannot hold, such as "12 markers" */
    struct ptop_export_lines notes;   /* what it holds in another form; each a clause */
};

/* Checks early, before there is any data, for anything that would make the write fail. *is_occupied
 * says whether the problem is an existing file, which `replaces` would allow. */
bool ptop_export_check(const struct ptop_export_options *options, bool *is_occupied,
                       struct ptop_error *err);

/* For any format but ptop's own the profile is an extract (core/extract/extract.h), to which
 * strings and categories may be added. A file appears whole or not at all. Free the report even on
 * failure. */
bool ptop_export(struct ptop_profile *profile, const struct ptop_export_options *options,
                 struct ptop_export_report *report, struct ptop_error *err);
void ptop_export_report_free(struct ptop_export_report *report);

#endif
