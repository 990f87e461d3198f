#include "importers/import.h"

#include "core/builder.h"
#include "core/loss_line.h"
#include "importers/capture/reader.h"
#include "importers/chores.h"
#include "importers/firefox/firefox.h"
#include "importers/json/payload.h"
#include "importers/native/reader.h"
#include "importers/perf/script.h"
#include "importers/pprof/reader.h"
#include "importers/speedscope/reader.h"
#include "importers/stranger.h"
#include "importers/text/folded.h"
#include "importers/text/lines.h"
#include "importers/trace/reader.h"
#include "importers/v8/cpuprofile.h"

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
                                                        &ptop_pprof_importer,
                                                        &ptop_perf_script_importer,
                                                        &ptop_differential_importer,
                                                        &ptop_folded_importer,
                                                        &json_importer};

static const struct ptop_importer *first_to_match(struct ptop_text head, enum ptop_match least) {
    for (size_t i = 0; i < PTOP_COUNT(importers); i++)
        if (importers[i]->sniff(head) >= least)
            return importers[i];
    return NULL;
}

static bool read_any(struct ptop_stream **stream, struct ptop_import *import,
                     struct ptop_error *err) {
    struct ptop_text head;
    TRY(ptop_stream_peek(stream, HEAD_BYTES, &head, err));
    const struct ptop_importer *importer = first_to_match(head, PTOP_MATCH_SURE);
    if (!importer) {
        TRY(ptop_stream_peek(stream, PTOP_LONG_HEAD_BYTES, &head, err));
        importer = first_to_match(head, PTOP_MATCH_MAYBE);
    }
    if (importer)
        return importer->read(*stream, import, err);
    return PTOP_FAIL(err, PTOP_E_UNKNOWN_FORMAT, PTOP_KNOWN_FORMATS, PTOP_FORMATS_HINT,
                     "the input is %s", ptop_describe_stranger(head));
}

bool ptop_import(struct ptop_stream **stream, struct ptop_numbering *numbering,
                 struct ptop_profile **out, struct ptop_error *err) {
    TRY(ptop_profile_new(out, err));
    (*out)->parse_payload = ptop_payload_parse;
    struct ptop_chores chores = {0};
    struct ptop_import import = {.profile = *out, .chores = &chores, .numbering = numbering};
    const bool was_read = read_any(stream, &import, err);
    ptop_chores_close(&chores);
    if (was_read && ptop_loss_line_read_facts(*out, err)) {
        ptop_profile_publish(*out);
        return true;
    }
    ptop_profile_free(*out);
    *out = NULL;
    return false;
}
