/* tui/commands/output/writing.h: what `ptop convert` and the viewer's key share in writing a file.
 */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_WRITING_H
#define PTOP_TUI_COMMANDS_OUTPUT_WRITING_H

#include "core/extract/extract.h"
#include "importers/formats/export.h"
#include "importers/load.h"

/* Start with {0}. */
struct writing {
    struct ptop_extract extract;
    struct ptop_profile *profile; /* to be written: the extract's, or a borrowed one */
    struct ptop_buffer title;
    struct ptop_query query; /* the first input's */
    bool keeps_arguments;    /* in formats other than ptop's own; set it before the first input */
    bool is_private;         /* whether any input is */
    struct ptop_export_report report;
};

/* `is_alone` says that no other input will be added, and that this one outlives the writing. */
bool writing_add(struct writing *writing, const struct ptop_export_options *options,
                 const struct ptop_capture *capture, const struct ptop_query *query, bool is_alone,
                 struct ptop_error *err);
bool writing_finish(struct writing *writing, struct ptop_export_options options,
                    struct ptop_error *err);
void writing_free(struct writing *writing);

/* Converts all of a capture that ptop has recorded. */
bool writing_convert(struct writing *writing, const char *path,
                     const struct ptop_export_options *options, struct ptop_error *err);

/* "wrote a.svg: a flame graph, 12.0 KiB" */
bool writing_spell_outcome(const struct writing *writing, const char *path, struct ptop_buffer *out,
                           struct ptop_error *err);
/* "a flame graph cannot hold: times, 3 markers"; nothing if it holds all. */
bool writing_spell_omissions(const struct writing *writing, struct ptop_buffer *out,
                             struct ptop_error *err);

#endif
