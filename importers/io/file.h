/* importers/io/file.h: a file, a pipe or standard input as a stream. */
#ifndef PTOP_IMPORTERS_IO_FILE_H
#define PTOP_IMPORTERS_IO_FILE_H

#include "importers/io/load_progress.h"
#include "importers/io/stream.h"

struct ptop_file {
    struct ptop_stream stream; /* closing it frees the file; standard input stays open */
    struct ptop_load_progress progress;
    int descriptor;
    bool is_regular;
    bool waits_for_writer; /* a regular file then ends only when nobody is writing it */
    uint64_t done, total;
    char label[]; /* for messages */
};

/* "-" is standard input. On failure *out is NULL. */
bool ptop_file_open(const char *path, struct ptop_load_progress progress, struct ptop_file **out,
                    struct ptop_error *err);

/* What to call the path in a message. */
const char *ptop_file_label(const char *path);

#endif
