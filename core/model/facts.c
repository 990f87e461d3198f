#include "core/model/facts.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/model/builder.h"

static const char duration_label[] = "Duration";

static struct ptop_fact *find(const struct ptop_profile *profile, const char *label) {
    for (uint32_t i = profile->facts.len; i-- > 0;)
        if (strcmp(ptop_string(profile, profile->facts.at[i].label), label) == 0)
            return &profile->facts.at[i];
    return NULL;
}

struct ptop_text ptop_fact(const struct ptop_profile *profile, const char *label) {
    const struct ptop_fact *fact = find(profile, label);
    return fact ? ptop_string_text(profile, fact->value) : ptop_text_of("");
}

uint64_t ptop_stated_duration(const struct ptop_profile *profile) {
    struct ptop_text fraction = ptop_fact(profile, duration_label), whole;
    uint64_t seconds, ms;
    const bool is_stated = ptop_text_strip_suffix(&fraction, " s") &&
                           ptop_text_split(&fraction, '.', &whole) && fraction.len == 3 &&
                           ptop_text_to_u64(whole, &seconds) && ptop_text_to_u64(fraction, &ms) &&
                           seconds < INT64_MAX / PTOP_NS_PER_S;
    return is_stated ? seconds * PTOP_NS_PER_S + ms * PTOP_NS_PER_MS : 0;
}

bool ptop_state_duration(struct ptop_profile *profile, uint64_t duration, struct ptop_error *err) {
    char text[32];
    snprintf(text, sizeof text, "%" PRIu64 ".%03" PRIu64 " s", duration / PTOP_NS_PER_S,
             duration % PTOP_NS_PER_S / PTOP_NS_PER_MS);
    struct ptop_fact *fact = find(profile, duration_label);
    return fact ? ptop_intern_string(profile, ptop_text_of(text), &fact->value, err)
                : ptop_add_fact(profile, duration_label, ptop_text_of(text), err);
}
