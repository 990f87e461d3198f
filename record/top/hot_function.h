/* record/top/hot_function.h: the function in which a process has spent most of its recent time. */
#ifndef PTOP_RECORD_TOP_HOT_FUNCTION_H
#define PTOP_RECORD_TOP_HOT_FUNCTION_H

#include "core/model/profile.h"

/* It holds no pointers, so that it can be sent to another process. Its texts are untrusted. */
struct ptop_hot_function {
    char name[512];
    char place[128]; /* the base name of its source file, or else of its library; may be "" */
    uint32_t line;   /* in that file, where most of the time went; 0 when unknown */
    enum ptop_color color;
    double share; /* of the process's recent CPU time; 0 when the samples are too few to say */
    int64_t time; /* of the last sample */
};

/* The call nearest to the leaf that tells the reader what the program is doing. That is a function
 * of an interpreted language if the stack has one, else a named one outside the C library and other
 * runtimes, else the leaf. `stack` must not be empty. */
ptop_stack_id ptop_telling_call(const struct ptop_profile *profile, ptop_stack_id stack);

/* Weights that fade with time. A zeroed one is empty. */
struct ptop_recent_weights {
    PTOP_ARRAY(struct ptop_recent_weight) entries;
    int64_t time;
};

bool ptop_recent_weights_add(struct ptop_recent_weights *recent, const struct ptop_profile *profile,
                             const struct ptop_sample *sample, struct ptop_error *err);
/* `period` is the weight of one sample. False if nothing was added. Time that no sample explains
 * counts in the share, but is named only if there is nothing else. */
bool ptop_recent_weights_hottest(const struct ptop_recent_weights *recent,
                                 const struct ptop_profile *profile, int64_t period,
                                 struct ptop_hot_function *out);
/* Whether much of the time is explained by no sample, and is not system time. */
bool ptop_recent_weights_lack_samples(const struct ptop_recent_weights *recent);
void ptop_recent_weights_free(struct ptop_recent_weights *recent);

#endif
