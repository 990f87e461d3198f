/* core/frames/answer.h: why a frame, a span or a range took as long as it did: where its
 * time went against the typical one's, and which call paths hold the excess. ptop(1) states the
 * method. */
#ifndef PTOP_CORE_FRAMES_ANSWER_H
#define PTOP_CORE_FRAMES_ANSWER_H

#include "core/frames/slow_frame.h"
#include "core/frames/time_use.h"

struct ptop_reason {
    enum ptop_use use;
    struct ptop_frame_weight weight;
    /* These are none unless the excess is notable, and most of it is there. */
    ptop_function_id function;
    ptop_function_id caller; /* what tells this use of the function from its usual ones */
    ptop_function_id lock, held_in;
    ptop_thread_id holder; /* or PTOP_NO_ROW */
    bool is_notable;       /* it holds a good part of the delay */
};

/* A recording option that would have told more. */
enum ptop_advice {
    PTOP_NO_ADVICE,
    PTOP_ADVISE_WALL_FOR_WAITS,
    PTOP_ADVISE_WALL_AND_LOCKS,
    PTOP_ADVISE_WALL_FOR_FAULTS,
    PTOP_ADVISE_LOCKS,
};

struct ptop_answer {
    struct ptop_subject subject;
    struct ptop_typical_frame typical; /* or span, or the rest; a count of 0 if there is none */
    struct ptop_explanation calls;     /* under the query, in its measure */
    /* The main one first, and then by excess. None if the capture cannot tell where time went. */
    struct ptop_reason reasons[PTOP_USES];
    uint32_t reason_count;
    uint32_t thread_count; /* whose times the reasons add up */
    enum ptop_advice advice;
};

/* Keeps what is expensive between answers. Start with {0}. */
struct ptop_answer_cache {
    const struct ptop_explainer *explainer;
    uint64_t serial;
    bool has_typical_frame;
    struct ptop_time_use typical_frame;
    struct ptop_answer last;
};
void ptop_answer_cache_free(struct ptop_answer_cache *cache); /* leaves it zeroed */

/* Runs the explainer, whose totals are then the subject's. Nothing else may have used it since the
 * cache's last answer. The profile's owners should be classified. */
bool ptop_answer(struct ptop_answer_cache *cache, struct ptop_explainer *explainer,
                 const struct ptop_query *query, const struct ptop_subject *subject,
                 struct ptop_answer *out, struct ptop_error *err);

/* What a list of frames says of one. With a reason, that is shown in place of the call. */
struct ptop_frame_verdict {
    struct ptop_cause cause;       /* as from ptop_main_cause_of */
    struct ptop_reason reason;     /* the answer's first; notable only for a slow frame */
    struct ptop_frame_weight time; /* of the reason, also if that is page faults */
    bool shows_reason;
};

/* The explainer must have been run. */
bool ptop_frame_verdict(struct ptop_answer_cache *cache, struct ptop_explainer *explainer,
                        uint64_t frame_id, struct ptop_frame_verdict *out, struct ptop_error *err);

#endif
