/* record/collector/file_sink.h: the sink that appends to a .ptop file or a pipe. */
#ifndef PTOP_RECORD_COLLECTOR_FILE_SINK_H
#define PTOP_RECORD_COLLECTOR_FILE_SINK_H

#include <stdatomic.h>

#include "record/collector/output.h"
#include "record/collector/sink.h"

struct ptop_file_sink {
    struct ptop_sink sink;
    struct ptop_output output;
    bool waits_for_content;   /* as it does anyway before it overwrites a file */
    _Atomic bool has_written; /* the file holds this recording, and not what it is to replace */

    struct ptop_profile *profile;
    struct ptop_writer *writer;
    int32_t root_pid;
};

/* `program` names the file, unless the options do. On failure *out is NULL. */
bool ptop_file_sink_new(const struct ptop_record_options *options, const char *program,
                        struct ptop_file_sink **out, struct ptop_error *err);

#endif
