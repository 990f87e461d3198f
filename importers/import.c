#include "importers/import.h"

#include "core/builder.h"
#include "importers/capture/reader.h"
#include "importers/firefox/firefox.h"
#include "importers/json/payload.h"
#include "importers/native/reader.h"
#include "importers/speedscope/reader.h"
#include "importers/trace/reader.h"
#include "importers/v8/cpuprofile.h"

enum { HEAD_BYTES = 4096 };

static enum ptop_match sniff_json(struct ptop_text head) {
    head = ptop_text_trim(head);
    return !head.len || head.at[0] == '{' || head.at[0] == '[' ? PTOP_MATCH_MAYBE : PTOP_MATCH_NO;
}

static bool read_json(struct ptop_stream *in, struct ptop_import *import, struct ptop_error *err) {
    /* Where two formats share a key, the one that looks into its value comes first. */
    static const struct ptop_json_format *const formats[] = {
        &ptop_capture_format, &ptop_speedscope_format, &ptop_trace_format, &ptop_cpuprofile_format,
        &ptop_firefox_format};
    return ptop_json_import(in, formats, PTOP_COUNT(formats), import, err);
}

static const struct ptop_importer json_importer = {sniff_json, read_json};
static const struct ptop_importer *const importers[] = {&ptop_native_importer, &ptop_jslb_importer,
                                                        &json_importer};

/* The mistakes that people make most. */
static const char *describe_stranger(struct ptop_text head) {
    static const struct {
        const char *start, *description;
    } strangers[] = {
        {"<", "a web page or XML, not a profile"},
        {"PK\3\4", "a zip archive; unpack it first"},
        {"\177ELF", "a program, not a profile"},
        {"\3757zXZ", "compressed with xz; pipe it through xz -dc"},
        {"BZh", "compressed with bzip2; pipe it through bzip2 -dc"},
        {"version https://git-lfs", "a Git LFS pointer; fetch the file with git lfs pull"},
    };
    head = ptop_text_trim(head);
    for (size_t i = 0; i < PTOP_COUNT(strangers); i++)
        if (ptop_text_strip_prefix(&head, strangers[i].start))
            return strangers[i].description;
    return "not in a format that ptop reads";
}

static bool read_any(struct ptop_stream **stream, struct ptop_import *import,
                     struct ptop_error *err) {
    struct ptop_text head;
    TRY(ptop_stream_peek(stream, HEAD_BYTES, &head, err));
    for (enum ptop_match match = PTOP_MATCH_SURE; match > PTOP_MATCH_NO; match--)
        for (size_t i = 0; i < PTOP_COUNT(importers); i++)
            if (importers[i]->sniff(head) == match)
                return importers[i]->read(*stream, import, err);
    return PTOP_FAIL(err, PTOP_E_UNKNOWN_FORMAT, PTOP_KNOWN_FORMATS, PTOP_FORMATS_HINT,
                     "the input is %s", describe_stranger(head));
}

bool ptop_import(struct ptop_stream **stream, struct ptop_numbering *numbering,
                 struct ptop_profile **out, struct ptop_error *err) {
    TRY(ptop_profile_new(out, err));
    (*out)->parse_payload = ptop_payload_parse;
    struct ptop_import import = {.profile = *out, .numbering = numbering};
    if (read_any(stream, &import, err)) {
        ptop_profile_publish(*out);
        return true;
    }
    ptop_profile_free(*out);
    *out = NULL;
    return false;
}
