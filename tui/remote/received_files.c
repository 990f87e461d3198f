#include "tui/remote/received_files.h"

#include <stdio.h>
#include <sys/stat.h>

#include "importers/formats/export.h"
#include "importers/io/write_all.h"
#include "record/collector/flight/last_seconds.h"
#include "record/collector/system.h"
#include "tui/state/notice.h"

enum { LONGEST_HEADER = LONGEST_FILE_NAME + 32 };

bool file_header_parse(struct ptop_text text, struct file_header *out, struct ptop_error *err) {
    *out = (struct file_header){0};
    const char *end = memchr(text.at, '\0', PTOP_MIN(text.len, LONGEST_HEADER));
    if (!end && text.len < LONGEST_HEADER)
        return true;
    const char *space = end ? strchr(text.at, ' ') : NULL;
    if (!space || space == text.at ||
        !ptop_text_to_u64((struct ptop_text){text.at + 1, (size_t)(space - text.at - 1)},
                          &out->size))
        return PTOP_FAIL(err, PTOP_E_READ, "a file's size and name", "Run the command again.",
                         "the host sent a file with a damaged header");
    out->kind = text.at[0];
    out->name = space + 1;
    out->length = (size_t)(end - text.at) + 1;
    return true;
}

bool received_name_check(const char *name, struct ptop_error *err) {
    bool is_plain = name[0] != '.' && name[0] != '-' && strlen(name) <= LONGEST_FILE_NAME;
    for (const char *c = name; *c; c++)
        is_plain = is_plain && *c != '/' && (uint8_t)*c >= ' ' && *c != '\177';
    TRY(is_plain || REFUSE(err, "with --host, give a plain name: the file goes to the directory "
                                "in which you started ptop"));
    return ptop_export_format_of(&(struct ptop_export_options){.path = name}) ||
           REFUSE(err, "end the name in " PTOP_EXPORT_EXTENSIONS);
}

static bool create_named(struct ptop_output *out, const char *path, struct ptop_error *err) {
    TRY(lstat(path, &(struct stat){0}) != 0 ||
        REFUSE(err, "%.300s already exists on your machine: choose another name", path));
    return ptop_output_open(out, &(struct ptop_record_options){.output = path}, "", err);
}

static bool create(struct received_files *files, const struct file_header *header,
                   struct ptop_error *err) {
    if (header->kind == FILE_OF_PROCESS && files->are_for_top)
        return ptop_output_open(&files->output, &(struct ptop_record_options){0}, header->name,
                                err);
    if (header->kind == FILE_NAMED_BY_USER && files->are_for_top)
        return received_name_check(header->name, err) &&
               create_named(&files->output, header->name, err);
    TRY((header->kind == FILE_OF_LAST_SECONDS && files->capture) ||
        REFUSE(err, "no such file was asked for"));
    struct ptop_buffer path = {0};
    const bool ok = ptop_name_saved_file(files->capture, &files->saved_count, &path, err) &&
                    create_named(&files->output, path.at, err);
    ptop_buffer_free(&path);
    return ok;
}

static bool finish(struct received_files *files, struct ptop_relay *relay, struct ptop_error *err) {
    char reply[LONGEST_FILE_REPLY];
    files->has_failed = files->has_failed || !ptop_output_close(&files->output, &files->failure);
    snprintf(reply, sizeof reply, "%c%.1000s", files->has_failed ? '-' : '+',
             files->has_failed ? files->failure.message : files->output.path);
    received_files_free(files);
    return ptop_relay_send(relay, PTOP_RELAY_FILE_REPLY,
                           (struct ptop_text){reply, strlen(reply) + 1}, err);
}

bool received_files_advance(struct received_files *files, struct ptop_relay *relay,
                            struct ptop_error *err) {
    for (;;) {
        if (!files->is_receiving) {
            struct file_header header;
            TRY(file_header_parse(ptop_relay_peek(relay, PTOP_RELAY_FILES), &header, err));
            if (header.length == 0)
                break;
            files->is_receiving = true;
            files->bytes_left = header.size;
            files->output.descriptor = -1;
            files->has_failed = !create(files, &header, &files->failure) ||
                                !ptop_output_vacate(&files->output, &files->failure);
            TRY(ptop_relay_consume(relay, PTOP_RELAY_FILES, header.length, err));
        }
        const struct ptop_text waiting = ptop_relay_peek(relay, PTOP_RELAY_FILES);
        const size_t size = (size_t)PTOP_MIN(waiting.len, files->bytes_left);
        if (!files->has_failed && ptop_write_all(files->output.descriptor, waiting.at, size) < size)
            files->has_failed = !REFUSE(&files->failure, "cannot write %.300s: %s",
                                        files->output.path, strerror(errno));
        files->bytes_left -= size;
        TRY(ptop_relay_consume(relay, PTOP_RELAY_FILES, size, err));
        if (files->bytes_left)
            break;
        TRY(finish(files, relay, err));
    }
    return !relay->channels[PTOP_RELAY_FILES].has_ended ||
           ptop_relay_abort(relay, PTOP_RELAY_FILES, err);
}

void received_files_free(struct received_files *files) {
    if (files->is_receiving)
        ptop_output_abandon(&files->output);
    files->is_receiving = false;
}
