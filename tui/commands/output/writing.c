#include "tui/commands/output/writing.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/model/builder.h"
#include "core/query/prepare.h"
#include "tui/text/command_line.h"
#include "tui/text/quantity.h"

/* What comes through a pipe or from a server has no mode to go by, so it counts as private. */
static bool is_public(const char *location) {
    struct stat status;
    return location &&
           (strcmp(location, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(location, &status)) ==
               0 &&
           S_ISREG(status.st_mode) && (status.st_mode & S_IROTH) && (status.st_mode & S_IRGRP);
}

bool writing_add(struct writing *writing, const struct ptop_export_options *options,
                 const struct ptop_capture *capture, const struct ptop_query *query, bool is_alone,
                 struct ptop_error *err) {
    if (!writing->profile)
        TRY(ptop_buffer_append(&writing->title, ptop_text_of(capture->name ? capture->name : ""),
                               err) &&
            ptop_query_copy(query, &writing->query, err));
    const bool is_native = ptop_export_format_of(options) == PTOP_EXPORT_NATIVE;
    writing->is_private |= !is_public(capture->location);
    writing->extract.omits_arguments = !is_native && !writing->keeps_arguments;
    if (is_alone && is_native && ptop_query_is_empty(query) && !capture->profile->damage.i) {
        writing->profile = capture->profile;
        return true;
    }
    TRY(ptop_query_prepare(capture->profile, query, err) &&
        ptop_extract_add(&writing->extract, capture->profile, capture->name ? capture->name : "",
                         query, err));
    writing->profile = writing->extract.profile;
    return true;
}

/* Other formats have no table of processes, but most have room for facts. */
static bool add_command_lines(struct ptop_profile *profile, struct ptop_error *err) {
    for (uint32_t i = 0; i < profile->processes.len; i++) {
        const struct ptop_process *process = &profile->processes.at[i];
        char label[64];
        snprintf(label, sizeof label, "Command line #%.20s", ptop_string(profile, process->pid));
        TRY(ptop_add_fact(profile, label, ptop_string_text(profile, process->command), err));
    }
    return true;
}

static bool describe_extract(struct writing *writing, struct ptop_error *err) {
    struct ptop_extract *extract = &writing->extract;
    struct ptop_profile *profile = extract->profile;
    const uint32_t count = extract->input_count;
    TRY(count == 1 || ptop_buffer_printf(&writing->title, err, " and %u more", count - 1));
    TRY(ptop_extract_warn_of_measures(extract, err));
    struct ptop_query redacted;
    struct ptop_buffer text = {0};
    const bool ok = ptop_extract_redact_query(extract, &writing->query, &redacted, err) &&
                    command_line_append_query(&text, &redacted, err) &&
                    ptop_add_fact(profile, PTOP_QUERY_FACT, ptop_buffer_text(&text), err);
    ptop_query_free(&redacted);
    ptop_buffer_free(&text);
    return ok;
}

static bool note_arguments(struct ptop_export_report *report, struct ptop_error *err) {
    char *note = ptop_text_copy(
        ptop_text_of("the arguments of commands are left out; convert --keep-arguments keeps them"),
        err);
    if (note && PTOP_PUSH(&report->notes, err, note))
        return true;
    free(note);
    return false;
}

bool writing_finish(struct writing *writing, struct ptop_export_options options,
                    struct ptop_error *err) {
    TRY(!writing->extract.profile || describe_extract(writing, err));
    TRY(!writing->keeps_arguments || ptop_export_format_of(&options) == PTOP_EXPORT_NATIVE ||
        !writing->extract.profile || add_command_lines(writing->profile, err));
    options.title = writing->title.at;
    options.is_private = writing->is_private;
    /* Else a limit on the size of files would end the process without a word. */
    struct sigaction before;
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &before);
    const bool ok = ptop_export(writing->profile, &options, &writing->report, err);
    sigaction(SIGXFSZ, &before, NULL);
    return ok && (!writing->extract.had_arguments || note_arguments(&writing->report, err));
}

bool writing_convert(struct writing *writing, const char *path,
                     const struct ptop_export_options *options, struct ptop_error *err) {
    struct ptop_capture capture;
    TRY(ptop_load(path, &(struct ptop_load_options){.keep_addresses = true}, &capture, err));
    const bool ok = writing_add(writing, options, &capture, &capture.query, true, err) &&
                    writing_finish(writing, *options, err);
    writing->profile = writing->extract.profile;
    ptop_capture_free(&capture);
    return ok;
}

void writing_free(struct writing *writing) {
    ptop_extract_free(&writing->extract);
    ptop_buffer_free(&writing->title);
    ptop_query_free(&writing->query);
    ptop_export_report_free(&writing->report);
}

bool writing_spell_outcome(const struct writing *writing, const char *path, struct ptop_buffer *out,
                           struct ptop_error *err) {
    return ptop_buffer_printf(out, err, "wrote %s: %s, %s", path,
                              ptop_export_info(writing->report.format)->title,
                              quantity_bytes((double)writing->report.bytes).text);
}

bool writing_spell_omissions(const struct writing *writing, struct ptop_buffer *out,
                             struct ptop_error *err) {
    const struct ptop_export_lines *omitted = &writing->report.omitted;
    TRY(!omitted->len || ptop_buffer_printf(out, err, "%s cannot hold: ",
                                            ptop_export_info(writing->report.format)->title));
    for (uint32_t i = 0; i < omitted->len; i++)
        TRY(ptop_buffer_printf(out, err, "%s%s", i ? ", " : "", omitted->at[i]));
    return true;
}
