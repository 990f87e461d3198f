/* tui/text/excess.h: a frame's explanation in words, for the screen and for commands. */
#ifndef PTOP_TUI_TEXT_EXCESS_H
#define PTOP_TUI_TEXT_EXCESS_H

#include "core/frames/slow_frame.h"
#include "tui/text/quantity.h"

struct excess_phrase {
    char text[96];
};

/* "+12.0 ms", "-0.25", "0". */
struct quantity excess_amount(struct ptop_frame_weight weight, enum ptop_unit unit);
/* The same, but a number of samples says what it is: "+4 samples". */
struct quantity excess_with_unit(struct ptop_frame_weight weight, enum ptop_unit unit);
/* "35.0 ms more than the typical 5.00 ms". */
struct excess_phrase excess_of_duration(int64_t duration, const struct ptop_typical_frame *typical);
/* "the mean of the middle 48 frames". */
struct excess_phrase excess_method(const struct ptop_typical_frame *typical);
const char *excess_thread_name(const struct ptop_profile *profile, ptop_thread_id thread);
/* "on loader: ", to go before a cause on another thread than the frame's; else "". */
struct excess_phrase excess_place(const struct ptop_profile *profile,
                                  const struct ptop_cause *cause);
/* Why an explanation has no causes. */
const char *excess_absence(const struct ptop_explanation *explanation,
                           const struct ptop_typical_frame *typical);

#endif
