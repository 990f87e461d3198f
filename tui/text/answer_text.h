/* tui/text/answer_text.h: where the time of a frame, a span or a range went, in words, for
 * the screen and for commands. */
#ifndef PTOP_TUI_TEXT_ANSWER_TEXT_H
#define PTOP_TUI_TEXT_ANSWER_TEXT_H

#include "core/frames/answer.h"

/* Still untrusted. */
struct answer_phrase {
    char text[1024];
};

/* "waiting for asset_mutex, held by loader in decode_texture"; "page faults in touch". */
struct answer_phrase reason_label(const struct ptop_profile *profile,
                                  const struct ptop_reason *reason);
/* For a list, which has a column for the time: "12,288 page faults in touch". The place is left out
 * if it does not fit. */
struct answer_phrase reason_in_list(const struct ptop_profile *profile,
                                    const struct ptop_reason *reason, int width);
/* "43.0 ms waiting for a CPU, 6.00 ms running". The answer must have reasons. */
struct answer_phrase answer_headline(const struct ptop_answer *answer);
/* "" if there is none. */
const char *answer_advice(const struct ptop_answer *answer);
/* What the subject is compared with: "the mean of the 48 frames nearest the median". */
struct answer_phrase answer_method(const struct ptop_answer *answer);
/* Why there are no call paths. */
const char *answer_absence(const struct ptop_answer *answer);

static inline enum ptop_unit reason_unit(const struct ptop_reason *reason) {
    return reason->use < PTOP_TIME_USES ? PTOP_UNIT_NANOSECONDS : PTOP_UNIT_COUNT;
}

#endif
