/* tui/remote/received_files.h: saves the files that a command on a host sends.
 * The host is not trusted: it can only add a profile, under a new name, to the current directory or
 * beside the capture. */
#ifndef PTOP_TUI_REMOTE_RECEIVED_FILES_H
#define PTOP_TUI_REMOTE_RECEIVED_FILES_H

#include "record/collector/output.h"
#include "record/launch/remote/relay.h"
#include "tui/remote/served.h"

/* Set at most one of the first two members, and zero the rest. */
struct received_files {
    const struct ptop_output *capture; /* whose last seconds may be saved */
    bool are_for_top;
    bool is_receiving, has_failed;
    uint64_t bytes_left;
    uint32_t saved_count;
    struct ptop_output output;
    struct ptop_error failure;
};

struct file_header {
    char kind;
    uint64_t size;
    const char *name; /* points into the text */
    size_t length;    /* of the whole header; 0 while more of it has to come */
};
bool file_header_parse(struct ptop_text text, struct file_header *out, struct ptop_error *err);
/* Refuses a name that has a folder, is hidden, or is not that of a profile. */
bool received_name_check(const char *name, struct ptop_error *err);

/* Saves what has come. A file that cannot be saved is reported to the host, and is no failure. */
bool received_files_advance(struct received_files *files, struct ptop_relay *relay,
                            struct ptop_error *err);
/* Removes a file that has come only in part. */
void received_files_free(struct received_files *files);

#endif
