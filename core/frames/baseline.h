/* core/frames/baseline.h: what is to be explained, and the stretches of time that it is
 * compared with. */
#ifndef PTOP_CORE_FRAMES_BASELINE_H
#define PTOP_CORE_FRAMES_BASELINE_H

#include "core/query/event_filter.h"
#include "core/query/scope.h"

enum ptop_subject_kind {
    PTOP_NO_SUBJECT,
    PTOP_SUBJECT_FRAME,
    PTOP_SUBJECT_SPAN,
    PTOP_SUBJECT_RANGE
};

struct ptop_subject {
    enum ptop_subject_kind kind;
    uint64_t frame_id;
    ptop_thread_id thread;  /* of a span, which may also be a marker */
    ptop_string_id name;    /* likewise */
    struct ptop_range time; /* of a span or a range, on the profile's clock */
};

struct ptop_stretch {
    ptop_thread_id thread;
    struct ptop_range time;
};

/* Their weights, times `scale`, make one frame, span or range. The owner frees `at`. */
struct ptop_stretches {
    struct ptop_stretch *at;
    uint32_t len, cap;
    double scale;
    bool are_side_by_side; /* the same time on several threads */
};

/* Ranks by duration, from 1. Of many, only each `step`th is taken as a stretch. */
struct ptop_middle_ranks {
    uint64_t first, last, step;
};
struct ptop_middle_ranks ptop_middle_ranks(uint64_t count);

/* False if the frame's thread is not known, or its events were left out. */
bool ptop_frame_stretch(const struct ptop_profile *profile, const struct ptop_scope *scope,
                        ptop_frame_row frame, struct ptop_stretch *out);

/* The other spans and markers of the subject's name, on any thread, that are of middling length. */
bool ptop_typical_spans(const struct ptop_profile *profile, const struct ptop_subject *subject,
                        struct ptop_stretches *out, struct ptop_error *err);
/* The range on each of the scope's threads, and the time before and after it, scaled to its length.
 * Neither has the time that the recorder left out. The rest is empty if either would be. */
bool ptop_range_and_rest(const struct ptop_profile *profile, const struct ptop_scope *scope,
                         struct ptop_range range, struct ptop_stretches *own,
                         struct ptop_stretches *rest, struct ptop_error *err);

/* Receives self weight. A span also gives its parent's stack a negative one. */
typedef void ptop_weight_visitor(void *context, ptop_thread_id thread, ptop_stack_id stack,
                                 double weight);
/* Spans and wall samples are clipped to each stretch. The scale is not applied. `filter` may be
 * NULL. */
void ptop_stretches_weigh(const struct ptop_profile *profile,
                          const struct ptop_stretches *stretches, ptop_measure_id measure,
                          const struct ptop_event_filter *filter, ptop_weight_visitor *visit,
                          void *context);

#endif
