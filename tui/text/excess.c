#include "tui/text/excess.h"

#include <math.h>
#include <stdio.h>

#include "tui/text/thread_text.h"

struct quantity excess_amount(struct ptop_frame_weight weight, enum ptop_unit unit) {
    const double excess = ptop_excess(weight);
    const struct quantity size = quantity_of(fabs(excess), unit);
    struct quantity out = size;
    if (strcmp(size.text, "0") != 0)
        snprintf(out.text, sizeof out.text, "%c%.30s", excess > 0 ? '+' : '-', size.text);
    return out;
}

struct quantity excess_with_unit(struct ptop_frame_weight weight, enum ptop_unit unit) {
    struct quantity out = excess_amount(weight, unit);
    if (unit == PTOP_UNIT_SAMPLES)
        snprintf(out.text, sizeof out.text, "%+.0f samples", fmin(ptop_excess(weight), 1e15));
    return out;
}

struct excess_phrase excess_of_duration(int64_t duration,
                                        const struct ptop_typical_frame *typical) {
    struct excess_phrase out = {"as long as the typical frame"};
    const double excess = (double)duration - (double)typical->duration;
    if (excess != 0)
        snprintf(out.text, sizeof out.text, "%s %s than the typical %s",
                 quantity_time(fabs(excess)).text, excess > 0 ? "more" : "less",
                 quantity_time((double)typical->duration).text);
    return out;
}

struct excess_phrase excess_method(const struct ptop_typical_frame *typical) {
    struct excess_phrase out = {"the frame of median duration"};
    if (typical->frame_count > 1)
        snprintf(out.text, sizeof out.text, "the mean of the %s frames nearest the median",
                 quantity_count(typical->frame_count).text);
    return out;
}

const char *excess_thread_name(const struct ptop_profile *profile, ptop_thread_id thread) {
    return thread_name(profile, &profile->threads.at[thread.i]);
}

struct excess_phrase excess_place(const struct ptop_profile *profile,
                                  const struct ptop_cause *cause) {
    struct excess_phrase out = {""};
    if (cause->is_elsewhere)
        snprintf(out.text, sizeof out.text,
                 "on %.80s: ", excess_thread_name(profile, cause->thread));
    return out;
}

const char *excess_absence(const struct ptop_explanation *explanation,
                           const struct ptop_typical_frame *typical) {
    if (explanation->lacks_detail)
        return "Its samples and zones were left out on purpose, since it was not slow";
    if (typical->frame_count == 0)
        return "Every frame lost events, so there is no typical frame";
    if (explanation->whole.actual == 0)
        return "The query keeps no sample or span of this frame";
    return "No call path weighs more than in the typical frame";
}
