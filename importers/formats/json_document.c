#include "importers/formats/json_document.h"

#include <stdlib.h>

#define NO_PROFILE "the input is JSON, but not a profile that ptop reads"

struct candidate {
    const struct ptop_json_format *format;
    void *state;
    struct ptop_error foreign;
};

/* The first of those that match best; NULL when none matches at least as well as `least`. */
static struct candidate *best_of(struct candidate *candidates, size_t count,
                                 enum ptop_match least) {
    for (enum ptop_match match = PTOP_MATCH_SURE; match >= least; match--)
        for (size_t i = 0; i < count; i++)
            if (candidates[i].format->match(candidates[i].state) == match)
                return &candidates[i];
    return NULL;
}

/* Keys such as "nodes" and "threads" are common in JSON that is no profile. */
static bool doubt_format(struct ptop_error *err) {
    const struct ptop_error fault = *err;
    ptop_error_set(err, PTOP_E_UNKNOWN_FORMAT, PTOP_KNOWN_FORMATS, PTOP_FORMATS_HINT,
                   NO_PROFILE "; if it is meant as one: at %s, %s", fault.path, fault.message);
    return false;
}

static bool read_member(struct ptop_json *json, struct ptop_text key, struct candidate *candidates,
                        size_t count, struct ptop_import *import) {
    const struct candidate *sure = best_of(candidates, count, PTOP_MATCH_SURE);
    struct candidate *taker = NULL;
    for (struct candidate *next = candidates; next < candidates + count; next++) {
        if (!taker && (!sure || sure == next) && next->format->claims(key, json))
            taker = next;
        else if (!next->foreign.has_path)
            ptop_json_locate(json, &next->foreign);
    }
    if (!taker)
        return ptop_json_skip(json);
    if (taker->format->read(taker->state, import, json, key))
        return true;
    return json->err->code == PTOP_E_INVALID && !best_of(candidates, count, PTOP_MATCH_MAYBE) &&
           doubt_format(json->err);
}

static bool read_members(struct ptop_json *json, struct candidate *candidates, size_t count,
                         struct ptop_import *import) {
    const enum ptop_json_type type = ptop_json_peek(json);
    if (type == PTOP_JSON_ARRAY)
        return read_member(json, ptop_text_of(PTOP_JSON_ROOT_ARRAY), candidates, count, import);
    if (type != PTOP_JSON_OBJECT)
        return ptop_json_skip(json);
    TRY(ptop_json_enter_object(json));
    for (struct ptop_text key; ptop_json_next_key(json, &key);)
        TRY(read_member(json, key, candidates, count, import));
    return !json->failed;
}

static bool read_document(struct ptop_json *json, struct candidate *candidates, size_t count,
                          struct ptop_import *import) {
    if (ptop_json_at_end(json))
        return PTOP_FAIL(json->err, PTOP_E_EMPTY, "a capture",
                         "Check the program that wrote it, or the pipe that it came through.",
                         "the input is empty");
    if (!read_members(json, candidates, count, import) || !ptop_json_finish(json)) {
        const struct candidate *sure = best_of(candidates, count, PTOP_MATCH_SURE);
        TRY(json->is_cut_short && sure && sure->format->accepts_cut &&
            sure->format->accepts_cut(sure->state));
    }

    const struct candidate *best = best_of(candidates, count, PTOP_MATCH_MAYBE);
    if (!best)
        return PTOP_FAIL(json->err, PTOP_E_UNKNOWN_FORMAT, PTOP_KNOWN_FORMATS, PTOP_FORMATS_HINT,
                         NO_PROFILE);
    return best->format->finish(best->state, import, best->foreign.has_path ? &best->foreign : NULL,
                                json->err);
}

bool ptop_json_import(struct ptop_stream *in, const struct ptop_json_format *const *formats,
                      size_t count, struct ptop_import *import, struct ptop_error *err) {
    struct candidate *candidates;
    TRY(PTOP_NEW(candidates, count, err));
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        candidates[i].format = formats[i];
        candidates[i].state = ptop_allocate(1, formats[i]->state_size, err);
        ok = candidates[i].state != NULL;
    }
    struct ptop_json json;
    ptop_json_open(&json, in, err);
    ok = ok && read_document(&json, candidates, count, import);
    ptop_json_close(&json);
    for (size_t i = 0; i < count && candidates[i].state; i++) {
        formats[i]->release(candidates[i].state);
        free(candidates[i].state);
    }
    free(candidates);
    return ok;
}
