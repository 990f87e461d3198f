#include "importers/formats/import.h"

#include "core/model/builder.h"
#include "core/model/loss_line.h"
#include "importers/encoding/json/payload.h"
#include "importers/encoding/lines.h"
#include "importers/formats/firefox/frame_marker.h"
#include "importers/formats/firefox/reader.h"
#include "importers/formats/folded/reader.h"
#include "importers/formats/jfr/reader.h"
#include "importers/formats/perf/data.h"
#include "importers/formats/perf/script.h"
#include "importers/formats/perfetto/reader.h"
#include "importers/formats/pprof/reader.h"
#include "importers/formats/profile_capture/reader.h"
#include "importers/formats/ptop/reader.h"
#include "importers/formats/speedscope/reader.h"
#include "importers/formats/stack_dump/reader.h"
#include "importers/formats/trace_event/reader.h"
#include "importers/formats/unknown_format.h"
#include "importers/formats/v8/cpuprofile.h"
#include "importers/io/background_jobs.h"

enum { HEAD_BYTES = 4096 };

static struct ptop_text after_any(struct ptop_text text, const char *bytes) {
    while (text.len && text.at[0] && strchr(bytes, text.at[0]))
        text = ptop_text_slice(text, 1, text.len);
    return text;
}

/* "[unknown];main 3", "{closure} 1" and a log's "[12:00:01]" start as JSON does. */
static enum ptop_match sniff_json(struct ptop_text head) {
    static const char *const values[] = {"{", "\"", "true", "false", "null"};
    head = ptop_text_trim(head);
    if (head.len && head.at[0] != '{' && head.at[0] != '[')
        return PTOP_MATCH_NO;
    const struct ptop_text inside = after_any(head, "[{ \t\r\n");
    if (inside.len && inside.at[0] == '"')
        return PTOP_MATCH_SURE;
    if (!ptop_looks_like_text(head))
        return PTOP_MATCH_NO;
    head = after_any(head, "[]0123456789+-.eE, \t\r\n");
    bool has_value = !head.len;
    for (size_t i = 0; i < PTOP_COUNT(values); i++)
        has_value = has_value || ptop_text_strip_prefix(&head, values[i]);
    return has_value ? PTOP_MATCH_MAYBE : PTOP_MATCH_NO;
}

static bool read_json(struct ptop_stream *in, struct ptop_import *import, struct ptop_error *err) {
    /* Where two formats share a key, the one that looks into its value comes first. */
    static const struct ptop_json_format *const formats[] = {
        &ptop_capture_format, &ptop_speedscope_format, &ptop_trace_format, &ptop_cpuprofile_format,
        &ptop_firefox_format};
    return ptop_json_import(in, formats, PTOP_COUNT(formats), import, err);
}

static const struct ptop_importer json_importer = {sniff_json, read_json};
/* A perf comment can look like a folded line, and either can pass for broken JSON. */
static const struct ptop_importer *const importers[] = {&ptop_native_importer,
                                                        &ptop_jslb_importer,
                                                        &ptop_jfr_importer,
                                                        &ptop_perf_data_importer,
                                                        &ptop_perfetto_importer,
                                                        &ptop_pprof_importer,
                                                        &ptop_perf_script_importer,
                                                        &ptop_stack_dump_importer,
                                                        &ptop_differential_importer,
                                                        &ptop_folded_importer,
                                                        &json_importer};

static const struct ptop_importer *first_to_match(struct ptop_text head, enum ptop_match least) {
    for (size_t i = 0; i < PTOP_COUNT(importers); i++)
        if (importers[i]->sniff(head) >= least)
            return importers[i];
    return NULL;
}

/* A format has an importer, or is JSON, or can be either. */
static const struct {
    const char *name;
    const struct ptop_importer *importer;
    const struct ptop_json_format *json;
} named_formats[PTOP_FORMAT_COUNT] = {
    [PTOP_FORMAT_NATIVE] = {"ptop", &ptop_native_importer, NULL},
    [PTOP_FORMAT_CAPTURE] = {"profile-capture", NULL, &ptop_capture_format},
    [PTOP_FORMAT_FIREFOX] = {"firefox", &ptop_jslb_importer, &ptop_firefox_format},
    [PTOP_FORMAT_TRACE] = {"trace-event", NULL, &ptop_trace_format},
    [PTOP_FORMAT_PERFETTO] = {"perfetto", &ptop_perfetto_importer, NULL},
    [PTOP_FORMAT_CPUPROFILE] = {"cpuprofile", NULL, &ptop_cpuprofile_format},
    [PTOP_FORMAT_SPEEDSCOPE] = {"speedscope", NULL, &ptop_speedscope_format},
    [PTOP_FORMAT_PPROF] = {"pprof", &ptop_pprof_importer, NULL},
    [PTOP_FORMAT_PERF] = {"perf", &ptop_perf_script_importer, NULL},
    [PTOP_FORMAT_JFR] = {"jfr", &ptop_jfr_importer, NULL},
    [PTOP_FORMAT_STACK_DUMP] = {"stack-dump", &ptop_stack_dump_importer, NULL},
    [PTOP_FORMAT_FOLDED] = {"folded", &ptop_folded_importer, NULL},
    [PTOP_FORMAT_DIFFERENTIAL] = {"differential", &ptop_differential_importer, NULL},
};

const char *ptop_format_name(enum ptop_format format) {
    return named_formats[format].name;
}

static bool refuse_as(enum ptop_format format, struct ptop_error *err) {
    return PTOP_FAIL(err, PTOP_E_UNKNOWN_FORMAT, "the format that --format names",
                     "Leave --format out, and ptop finds the format from the content.",
                     "the input is not in the format '%s'", ptop_format_name(format));
}

static bool read_named(struct ptop_stream **stream, struct ptop_import *import,
                       struct ptop_error *err) {
    const enum ptop_format format = import->options.format;
    const struct ptop_importer *importer = named_formats[format].importer;
    const struct ptop_json_format *json = named_formats[format].json;
    struct ptop_text head;
    TRY(ptop_stream_peek(stream, PTOP_LONG_HEAD_BYTES, &head, err));
    if (format == PTOP_FORMAT_PERF && ptop_perf_data_importer.sniff(head) != PTOP_MATCH_NO)
        importer = &ptop_perf_data_importer;
    const bool matches = importer && importer->sniff(head) != PTOP_MATCH_NO;
    /* The readers of text skip what they do not know, and would make something of any input. */
    const struct ptop_importer *found = first_to_match(head, PTOP_MATCH_SURE);
    if (!matches &&
        (json ? sniff_json(head) == PTOP_MATCH_NO : found || format == PTOP_FORMAT_NATIVE))
        return refuse_as(format, err);
    if (!(importer && (matches || !json) ? importer->read(*stream, import, err)
                                         : ptop_json_import(*stream, &json, 1, import, err)))
        return err->code == PTOP_E_UNKNOWN_FORMAT && refuse_as(format, err);
    return matches || json || import->profile->threads.len || refuse_as(format, err);
}

static bool read_any(struct ptop_stream **stream, struct ptop_import *import,
                     struct ptop_error *err) {
    struct ptop_text head;
    TRY(ptop_stream_peek(stream, HEAD_BYTES, &head, err));
    const char *lookalike = ptop_describe_lookalike(head);
    if (lookalike)
        return PTOP_FAIL(err, PTOP_E_UNKNOWN_FORMAT, PTOP_KNOWN_FORMATS, PTOP_FORMATS_HINT,
                         "the input is %s", lookalike);
    if (import->options.format != PTOP_FORMAT_ANY)
        return read_named(stream, import, err);
    const struct ptop_importer *importer = first_to_match(head, PTOP_MATCH_SURE);
    if (!importer) {
        TRY(ptop_stream_peek(stream, PTOP_LONG_HEAD_BYTES, &head, err));
        importer = first_to_match(head, PTOP_MATCH_MAYBE);
    }
    if (importer)
        return importer->read(*stream, import, err);
    return PTOP_FAIL(err, PTOP_E_UNKNOWN_FORMAT, PTOP_KNOWN_FORMATS,
                     "Check that this is the right file, or name its format with --format; man "
                     "ptop-formats lists what ptop reads.",
                     "the input is %s", ptop_describe_unknown_format(head));
}

bool ptop_import_as(struct ptop_import_options options, struct ptop_stream **stream,
                    struct ptop_numbering *numbering, struct ptop_profile **out,
                    struct ptop_error *err) {
    TRY(ptop_profile_new(out, err));
    (*out)->parse_payload = ptop_payload_parse;
    (*out)->default_frame_marker = PTOP_FIREFOX_FRAME_MARKER;
    struct ptop_background_jobs jobs = {0};
    struct ptop_import import = {
        .profile = *out, .jobs = &jobs, .numbering = numbering, .options = options};
    const bool was_read = read_any(stream, &import, err);
    ptop_background_jobs_close(&jobs);
    if (was_read && ptop_loss_line_read_facts(*out, err)) {
        ptop_profile_publish(*out);
        return true;
    }
    ptop_profile_free(*out);
    *out = NULL;
    return false;
}

bool ptop_import(struct ptop_stream **stream, struct ptop_numbering *numbering,
                 struct ptop_profile **out, struct ptop_error *err) {
    return ptop_import_as((struct ptop_import_options){.format = PTOP_FORMAT_ANY}, stream,
                          numbering, out, err);
}
