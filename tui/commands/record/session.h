/* tui/commands/record/session.h: one run of ptop record, and what its forms share: starting a
 * program, attaching to running ones, and collecting for a bare LD_PRELOAD. */
#ifndef PTOP_TUI_COMMANDS_RECORD_SESSION_H
#define PTOP_TUI_COMMANDS_RECORD_SESSION_H

#include "importers/formats/export.h"
#include "record/collector/file_sink.h"
#include "record/launch/child.h"
#include "record/launch/samplers.h"
#include "tui/remote/served.h"

/* Set the first five members, and zero the rest. */
struct session {
    struct ptop_record_options options;
    char *const *typed_words; /* of ptop's own command line, for advice */
    bool is_live;
    const struct served *client; /* on a host, where the capture goes; else NULL */
    bool is_watched_by_client;   /* --live on a host: standard output is the program's log */
    bool was_told_to_end;        /* by a signal, or by leaving the viewer of an attach */
    _Atomic bool wants_save;     /* of the last seconds */
    struct ptop_buffer command;
    struct ptop_signals signals;
    struct ptop_collector *collector; /* it owns the next two */
    struct ptop_file_sink *file;
    struct ptop_samplers samplers;
    /* If -o names another format: that file, and the capture beside it that it is made from. */
    struct ptop_export_options converted;
    struct ptop_buffer capture_path;
    /* On a host: what stands for the capture, and for each file of the last seconds. */
    char client_capture[32], client_save[32];
};

/* If -o names another format, this makes the options name the capture beside it. */
bool session_plan_conversion(struct session *session, struct ptop_error *err);
/* Does all that can fail before sampling begins. `program` names the file, unless the options do.
 */
bool session_open(struct session *session, const char *program, struct ptop_sampler_plan plan,
                  struct ptop_error *err);
/* The same, with the name and the command line of a running process. */
bool session_open_for(struct session *session, int32_t pid, struct ptop_sampler_plan plan,
                      struct ptop_error *err);
void session_note_exit(const struct session *session, const struct ptop_child *program);
/* Waits until the capture is finished. A signal ends the recording if `is_running`, or while a
 * daemon is followed. A later one gives up on the file: the result is then NULL, and *signal is
 * set. */
const struct ptop_outcome *session_finish(struct session *session, bool is_running, int *signal);
bool session_convert(const struct session *session, const struct ptop_outcome *outcome,
                     struct ptop_error *err);
void session_free(struct session *session);

/* Else the capture could take the number of standard error. A program finds them closed. */
void occupy_standard_descriptors(void);

bool session_launch(struct session *session, char *const *words, int *wait_status,
                    struct ptop_error *err);
bool session_attach(struct session *session, int *wait_status, struct ptop_error *err);
struct settings;
bool session_record_on_host(struct session *session, const struct settings *settings,
                            int *wait_status, struct ptop_error *err);
bool session_collect_for(struct session *session, int32_t pid, struct ptop_error *err);

#endif
