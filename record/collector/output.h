/* record/collector/output.h: the file that a recording goes to. It is locked while it is open. */
#ifndef PTOP_RECORD_COLLECTOR_OUTPUT_H
#define PTOP_RECORD_COLLECTOR_OUTPUT_H

#include <limits.h>

#include "record/collector/recording.h"

enum ptop_output_kind {
    PTOP_OUTPUT_STREAM, /* a pipe or a device */
    PTOP_OUTPUT_CREATED,
    PTOP_OUTPUT_WAS_EMPTY,
    PTOP_OUTPUT_OCCUPIED, /* it still holds the old content */
};

struct ptop_output {
    int descriptor;
    enum ptop_output_kind kind;
    bool is_standard; /* and `path` only describes it */
    char path[PATH_MAX];
};

/* Changes no file that has content. A new name is made from `program`, which may be a path. */
bool ptop_output_open(struct ptop_output *out, const struct ptop_record_options *options,
                      const char *program, struct ptop_error *err);
/* Makes the file private, and empties it if it is occupied. */
bool ptop_output_vacate(struct ptop_output *output, struct ptop_error *err);
/* Some file systems report a failed write only here. */
bool ptop_output_close(struct ptop_output *output, struct ptop_error *err);
/* Closes it, and leaves things as they were before it was opened. Accepts a closed one. */
void ptop_output_abandon(struct ptop_output *output);

#endif
