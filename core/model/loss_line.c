#include "core/model/loss_line.h"

#include <inttypes.h>

#include "core/model/builder.h"

#define LEAD "Incomplete capture: "
#define LOST "; events lost: "
#define FRAMES "; frames: "
#define REASON "; reason: "

bool ptop_loss_line_spell(const struct ptop_profile *profile, struct ptop_buffer *out,
                          struct ptop_error *err) {
    const struct ptop_completeness *told = &profile->completeness;
    if (told->status == PTOP_COMPLETE)
        return true;
    TRY(ptop_buffer_printf(out, err, LEAD "%s", ptop_status_name(told->status)));
    TRY(!told->dropped || ptop_buffer_printf(out, err, LOST "%" PRIu64, told->dropped));
    TRY(!(told->first_affected_frame || told->last_affected_frame) ||
        ptop_buffer_printf(out, err, FRAMES "%" PRIu64 "-%" PRIu64, told->first_affected_frame,
                           told->last_affected_frame));
    return ptop_buffer_printf(out, err, "%s%s.", told->reason.i ? REASON : "",
                              ptop_string(profile, told->reason));
}

static bool take_number(struct ptop_text *text, uint64_t *out) {
    size_t digits = 0;
    while (digits < text->len && text->at[digits] >= '0' && text->at[digits] <= '9')
        digits++;
    const struct ptop_text number = ptop_text_slice(*text, 0, digits);
    *text = ptop_text_slice(*text, digits, text->len);
    return ptop_text_to_u64(number, out) && *out <= INT64_MAX;
}

/* Leaves the reason in the text. */
static bool parse(struct ptop_text *text, struct ptop_completeness *out) {
    TRY(ptop_text_strip_prefix(text, LEAD) && ptop_text_strip_suffix(text, "."));
    out->status = ptop_text_strip_prefix(text, ptop_status_name(PTOP_OVERFLOW)) ? PTOP_OVERFLOW
                                                                                : PTOP_PARTIAL;
    TRY(out->status == PTOP_OVERFLOW ||
        ptop_text_strip_prefix(text, ptop_status_name(PTOP_PARTIAL)));
    TRY(!ptop_text_strip_prefix(text, LOST) || take_number(text, &out->dropped));
    TRY(!ptop_text_strip_prefix(text, FRAMES) ||
        (take_number(text, &out->first_affected_frame) && ptop_text_strip_prefix(text, "-") &&
         take_number(text, &out->last_affected_frame)));
    return text->len == 0 || ptop_text_strip_prefix(text, REASON);
}

bool ptop_loss_line_read(struct ptop_profile *profile, struct ptop_text text, bool *was_one,
                         struct ptop_error *err) {
    struct ptop_completeness told = {.retained = profile->completeness.retained};
    text = ptop_text_trim(text);
    *was_one = parse(&text, &told);
    TRY(!*was_one || ptop_intern_string(profile, text, &told.reason, err));
    if (*was_one)
        profile->completeness = told;
    return true;
}

bool ptop_loss_line_read_facts(struct ptop_profile *profile, struct ptop_error *err) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < profile->facts.len; i++) {
        const struct ptop_fact fact = profile->facts.at[i];
        bool was_one;
        TRY(ptop_loss_line_read(profile, ptop_string_text(profile, fact.value), &was_one, err));
        if (!was_one)
            profile->facts.at[kept++] = fact;
    }
    profile->facts.len = kept;
    return true;
}
