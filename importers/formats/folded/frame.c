#include "importers/formats/folded/frame.h"

/* FlameGraph and async-profiler mark the kind of a frame at the end of its name. */
static void take_kind(struct ptop_folded_frame *frame) {
    static const struct {
        const char *suffix;
        enum ptop_origin origin;
        bool is_inlined;
    } kinds[] = {
        {"_[k]", PTOP_ORIGIN_KERNEL, false}, {"_[j]", PTOP_ORIGIN_JIT, false},
        {"_[i]", PTOP_ORIGIN_JIT, true},     {"_[0]", PTOP_ORIGIN_JIT, false},
        {"_[1]", PTOP_ORIGIN_JIT, false},    {"_[w]", PTOP_ORIGIN_OTHER, false},
    };
    for (size_t i = 0; i < PTOP_COUNT(kinds); i++) {
        if (ptop_text_strip_suffix(&frame->name, kinds[i].suffix)) {
            frame->origin = kinds[i].origin;
            frame->is_inlined = kinds[i].is_inlined;
            return;
        }
    }
}

/* Both the name and the path can hold parentheses. Returns 0 when the text ends in no pair. */
static size_t start_of_last_pair(struct ptop_text text) {
    size_t depth = 0;
    for (size_t i = text.len; i-- > 0;) {
        depth += text.at[i] == ')';
        if (!depth)
            break;
        if (text.at[i] == '(' && --depth == 0)
            return i;
    }
    return 0;
}

static bool take_line(struct ptop_text *place, uint32_t *line) {
    const char *colon = memrchr(place->at, ':', place->len);
    TRY(colon && colon > place->at);
    const size_t file_len = (size_t)(colon - place->at);
    uint64_t number;
    TRY(ptop_text_to_u64(ptop_text_slice(*place, file_len + 1, place->len), &number) &&
        number <= UINT32_MAX);
    place->len = file_len;
    *line = (uint32_t)number;
    return true;
}

static bool is_python_file(struct ptop_text file) {
    return ptop_text_strip_suffix(&file, ".py") || ptop_text_is(file, "<string>") ||
           ptop_text_strip_prefix(&file, "<frozen ");
}

/* py-spy's "work (jobs.py:15)". It writes "work (jobs.py)" where it has no line. */
static void take_source(struct ptop_folded_frame *frame) {
    const size_t open = start_of_last_pair(frame->name);
    if (open < 2 || frame->name.at[open - 1] != ' ')
        return;
    struct ptop_text place = ptop_text_slice(frame->name, open + 1, frame->name.len - 1);
    if (take_line(&place, &frame->line) || is_python_file(place)) {
        frame->file = place;
        frame->name.len = open - 1;
    }
}

struct ptop_folded_frame ptop_parse_folded_frame(struct ptop_text text) {
    struct ptop_folded_frame frame = {text, ptop_text_of(""), .origin = PTOP_ORIGIN_PROGRAM};
    take_kind(&frame);
    take_source(&frame);
    if (!frame.name.len)
        frame.name = ptop_text_of(PTOP_UNKNOWN_FUNCTION);
    return frame;
}
