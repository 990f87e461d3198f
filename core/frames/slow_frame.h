/* core/frames/slow_frame.h: why a frame is slow: its call paths compared with those of the typical
 * frame. ptop(1) states the method. The explainer borrows the profile. One thread at a time may use
 * it. */
#ifndef PTOP_CORE_FRAMES_SLOW_FRAME_H
#define PTOP_CORE_FRAMES_SLOW_FRAME_H

#include "core/calls/analysis.h"
#include "core/frames/baseline.h"

struct ptop_typical_frame {
    const struct ptop_result *result; /* over all frames; the call ids below are its own */
    uint32_t frame_count;             /* that it is the mean of; 0 when no frame is whole */
    int64_t duration;
    uint64_t serial; /* changes whenever the explainer finds it anew */
};

/* Whether that is a quarter longer than the typical frame. */
bool ptop_is_slow(int64_t duration, const struct ptop_typical_frame *typical);

struct ptop_frame_weight {
    double actual, typical;
};

static inline double ptop_excess(struct ptop_frame_weight weight) {
    return weight.actual - weight.typical;
}

/* A call, with all that it calls except the other causes. */
struct ptop_cause {
    ptop_call_id call;
    struct ptop_frame_weight weight;
    ptop_thread_id thread; /* that has the most of it */
    bool is_elsewhere;     /* not known to be on the frame's own thread */
};

/* Each cause holds a tenth of the excess, but paths that got faster can make room for more. */
enum { PTOP_MOST_CAUSES = 16 };

struct ptop_explanation {
    int64_t duration;
    struct ptop_frame_weight whole, rest;       /* the causes and the rest add up to the whole */
    struct ptop_cause causes[PTOP_MOST_CAUSES]; /* the most excess first */
    uint32_t cause_count;
    ptop_thread_id only_thread; /* PTOP_NO_ROW unless one of several threads was weighed */
    bool lacks_detail;          /* the recorder left its events out, so there are no causes */
};

struct ptop_explainer;

/* On failure *out is NULL. */
bool ptop_explainer_new(const struct ptop_profile *profile, struct ptop_explainer **out,
                        struct ptop_error *err);
void ptop_explainer_free(struct ptop_explainer *explainer); /* accepts NULL */

/* Cheap when nothing relevant has changed; the query's frame and inversion are not relevant. The
 * query's range chooses the frames that may count as typical. The functions below need a run that
 * succeeded. */
bool ptop_explainer_run(struct ptop_explainer *explainer, const struct ptop_query *query,
                        struct ptop_error *err);
const struct ptop_typical_frame *ptop_explainer_typical(const struct ptop_explainer *explainer);

/* Some of the frames that the typical one is the mean of, each on its own thread. */
const struct ptop_stretches *
ptop_explainer_typical_stretches(const struct ptop_explainer *explainer);

/* Takes time in proportion to the frame's own events and calls. Empty for an unknown id; without
 * a typical frame there are no causes. */
struct ptop_explanation ptop_explain(struct ptop_explainer *explainer, uint64_t frame_id);
/* The same for any stretches against any others. It leaves the duration 0. */
bool ptop_explain_stretches(struct ptop_explainer *explainer, const struct ptop_query *query,
                            const struct ptop_stretches *own, const struct ptop_stretches *others,
                            struct ptop_explanation *out, struct ptop_error *err);
/* A call's total in what was last explained. */
struct ptop_frame_weight ptop_explained_total(const struct ptop_explainer *explainer,
                                              ptop_call_id call);

/* Call 0 unless the frame is slow, and the query keeps enough of it to say why. */
struct ptop_cause ptop_main_cause_of(const struct ptop_explainer *explainer,
                                     const struct ptop_explanation *last_explained);

/* Replaces *out with the calls from a root down to this one. The owner frees `at`. */
struct ptop_call_chain {
    ptop_call_id *at;
    uint32_t len, cap;
};
bool ptop_call_chain_of(const struct ptop_calls *calls, ptop_call_id call,
                        struct ptop_call_chain *out, struct ptop_error *err);

#endif
