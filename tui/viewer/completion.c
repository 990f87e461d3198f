#include "tui/viewer/completion.h"

#include <stdlib.h>

#include "core/query/function_selector.h"
#include "core/query/functions/groups.h"
#include "core/query/label_filter.h"
#include "core/query/marker_search.h"

struct gathering {
    struct completion *completion;
    struct ptop_text wanted;
    const struct ptop_strings *strings; /* of the first capture, of which there may be two */
    struct ptop_map seen;               /* by address, since a profile stores each text once */
    PTOP_ARRAY(struct ptop_text) holding;
    struct ptop_text key; /* of a label whose value is wanted; else `at` is NULL */
    struct ptop_error *err;
};

static bool offer(struct gathering *gathering, struct ptop_text name) {
    const struct ptop_text wanted = gathering->wanted;
    if (name.len == 0 || !ptop_text_contains(name, wanted))
        return true;
    ptop_string_id id;
    if (ptop_strings_find(gathering->strings, name, &id))
        name = gathering->strings->texts.at[id.i];
    uint32_t *seen = ptop_map_slot(&gathering->seen, (uintptr_t)name.at, gathering->err);
    TRY(seen);
    if (*seen)
        return true;
    *seen = 1;
    if (name.len >= wanted.len && memcmp(name.at, wanted.at, wanted.len) == 0)
        return PTOP_PUSH(&gathering->completion->names, gathering->err, name);
    return PTOP_PUSH(&gathering->holding, gathering->err, name);
}

#define OFFER_NAMES(gathering, profile, table)       \
    for (uint32_t row = 0; row < (table).len; row++) \
    TRY(offer(gathering, ptop_string_text(profile, (table).at[row].name)))

static bool offer_functions(struct gathering *gathering, const struct side *side) {
    const struct ptop_profile *profile = side->profile;
    const struct ptop_function_list *list;
    TRY(ptop_analysis_functions(side->analysis, &list, gathering->err));
    for (uint32_t row = 0; row < list->len; row++)
        TRY(offer(gathering,
                  ptop_string_text(profile, profile->functions.at[list->at[row].function.i].name)));
    for (ptop_function_id id = {0}; id.i < profile->functions.len; id.i++)
        TRY(ptop_function_is_made(profile, id) ||
            offer(gathering, ptop_string_text(profile, profile->functions.at[id.i].name)));
    return true;
}

static bool offer_markers(struct gathering *gathering, const struct side *side) {
    const struct ptop_scope *scope = &side->result->scope;
    for (uint32_t i = 0; i < scope->threads.len; i++)
        OFFER_NAMES(gathering, side->profile,
                    side->profile->threads.at[scope->threads.at[i].i].markers);
    return true;
}

/* The keys, or the values of the key that has been typed. */
static bool offer_labels(struct gathering *gathering, const struct ptop_profile *profile) {
    for (uint32_t row = 1; row < profile->labels.len; row++) {
        const struct ptop_label *label = &profile->labels.at[row];
        const struct ptop_text key = ptop_string_text(profile, label->key);
        if (!gathering->key.at)
            TRY(offer(gathering, key));
        else if (ptop_text_equal(key, gathering->key))
            TRY(offer(gathering, ptop_string_text(profile, label->value)));
    }
    return true;
}

static bool offer_all(struct gathering *gathering, const struct side *side) {
    const struct ptop_profile *profile = side->profile;
    switch (gathering->completion->subject) {
    case SUBJECT_NONE:
        break;
    case SUBJECT_FUNCTION:
    case SUBJECT_FUNCTIONS:
        return offer_functions(gathering, side);
    case SUBJECT_CATEGORY:
        OFFER_NAMES(gathering, profile, profile->categories);
        break;
    case SUBJECT_LIBRARY:
        OFFER_NAMES(gathering, profile, profile->resources);
        break;
    case SUBJECT_MEASURE:
        OFFER_NAMES(gathering, profile, profile->measures);
        break;
    case SUBJECT_THREAD:
        OFFER_NAMES(gathering, profile, profile->threads);
        break;
    case SUBJECT_MARKER_SEARCH:
        return offer_markers(gathering, side);
    case SUBJECT_FRAME_MARKER:
        return offer_markers(gathering, side) &&
               (side->result->scope.measure.kind != PTOP_SPANS || offer_functions(gathering, side));
    case SUBJECT_LABEL:
        return offer_labels(gathering, profile);
    case SUBJECT_SPLIT:
        for (enum ptop_split_kind kind = PTOP_SPLIT_BY_THREAD; kind <= PTOP_SPLIT_BY_LABEL; kind++)
            TRY(offer(gathering, ptop_text_of(ptop_split_name(kind))));
        break;
    case SUBJECT_GROUPING:
        for (enum ptop_grouping each = PTOP_GROUP_BY_FILE; each < PTOP_GROUPING_COUNT; each++)
            TRY(offer(gathering, ptop_text_of(ptop_grouping_name(each))));
        break;
    case SUBJECT_IMPLEMENTATION:
        return offer(gathering, ptop_text_of(ptop_implementation_name(PTOP_JS))) &&
               offer(gathering, ptop_text_of(ptop_implementation_name(PTOP_NATIVE)));
    }
    return true;
}

/* Where the last name of a list starts. */
static size_t last_name(enum colon_subject subject, struct ptop_text line, size_t from) {
    bool is_quoted = false;
    for (size_t at = from; at < line.len; at++) {
        const char byte = line.at[at];
        is_quoted ^= byte == '"';
        if ((subject == SUBJECT_FUNCTIONS && byte == ';' && line.at[at - 1] != '\\') ||
            (subject == SUBJECT_MARKER_SEARCH && byte == ',' && !is_quoted) ||
            (at == from && byte == ' '))
            from = at + 1;
    }
    return from;
}

/* Moves on to the key of "label:KEY", or to the value of KEY=VALUE. */
static void enter_label(struct gathering *gathering) {
    struct completion *completion = gathering->completion;
    const struct ptop_text typed = gathering->wanted;
    struct ptop_label_term term;
    if (completion->subject == SUBJECT_SPLIT) {
        if (ptop_text_strip_prefix(&gathering->wanted, ptop_split_name(PTOP_SPLIT_BY_LABEL)))
            completion->subject = SUBJECT_LABEL;
    } else if (completion->subject == SUBJECT_LABEL && ptop_label_term_parse(typed, &term)) {
        gathering->key = term.key;
        gathering->wanted = term.value;
    }
    completion->from += typed.len - gathering->wanted.len;
}

bool completion_update(struct completion *completion, const struct workspace *workspace,
                       struct ptop_text line, struct ptop_error *err) {
    size_t from;
    completion->subject = colon_line_subject(line, &from);
    completion->from = last_name(completion->subject, line, from);
    completion->names.len = completion->chosen = 0;
    struct gathering gathering = {completion, ptop_text_slice(line, completion->from, line.len),
                                  .strings = &workspace_side(workspace)->profile->strings,
                                  .err = err};
    if (completion->subject == SUBJECT_MARKER_SEARCH)
        ptop_text_strip_prefix(&gathering.wanted, "\"");
    enter_label(&gathering);
    completion->typed = gathering.wanted.len;
    bool ok = offer_all(&gathering, workspace_side(workspace)) &&
              (!workspace->pairing || offer_all(&gathering, workspace_other_side(workspace)));
    completion->starting = completion->names.len;
    for (uint32_t i = 0; ok && i < gathering.holding.len; i++)
        ok = PTOP_PUSH(&completion->names, err, gathering.holding.at[i]);
    free(gathering.holding.at);
    ptop_map_free(&gathering.seen);
    return ok;
}

/* Stops short of a byte that would need an escape, and never within a character. */
static struct ptop_text shared_start(const struct completion *completion) {
    const struct ptop_text first = completion->names.at[0];
    size_t len = strcspn(first.at, ";,\"\\");
    for (uint32_t i = 1; i < completion->names.len; i++) {
        size_t same = 0;
        while (same < len && completion->names.at[i].at[same] == first.at[same])
            same++;
        len = same;
    }
    while (len > 0 && (first.at[len] & 0xC0) == 0x80)
        len--;
    return ptop_text_slice(first, 0, len);
}

static bool spell(enum colon_subject subject, struct ptop_text name, struct ptop_buffer *out,
                  struct ptop_error *err) {
    if (subject == SUBJECT_MARKER_SEARCH)
        return ptop_marker_spell_name(name, out, err);
    if (subject == SUBJECT_FUNCTION || subject == SUBJECT_FUNCTIONS)
        return ptop_selector_escape(name, true, out, err);
    return ptop_buffer_append(out, name, err);
}

bool completion_advance(struct completion *completion, struct ptop_text line, int step,
                        struct ptop_buffer *out, struct ptop_error *err) {
    const uint32_t count = completion->names.len;
    TRY(ptop_buffer_append(out, ptop_text_slice(line, 0, completion->from), err));
    if (!completion->chosen && count > 1 && completion->starting == count) {
        const struct ptop_text shared = shared_start(completion);
        if (shared.len > completion->typed) {
            completion->typed = shared.len;
            return ptop_buffer_append(out, shared, err);
        }
    }
    if (step > 0)
        completion->chosen = completion->chosen % count + 1;
    else
        completion->chosen = completion->chosen > 1 ? completion->chosen - 1 : count;
    return spell(completion->subject, completion->names.at[completion->chosen - 1], out, err);
}

void completion_free(struct completion *completion) {
    free(completion->names.at);
}
