/* core/model/recording/left_out.h: the times whose samples and spans a recorder left out on
 * purpose. They are interval markers of one name, so they last through every format that has
 * markers. */
#ifndef PTOP_CORE_MODEL_RECORDING_LEFT_OUT_H
#define PTOP_CORE_MODEL_RECORDING_LEFT_OUT_H

#include "core/model/profile.h"

#define PTOP_LEFT_OUT "[left out]"

/* In order of time, and apart. The owner frees `at`. */
struct ptop_left_out {
    struct ptop_range *at;
    uint32_t len, cap;
};

/* Replaces what *out held. */
bool ptop_left_out_find(const struct ptop_profile *profile, struct ptop_left_out *out,
                        struct ptop_error *err);
/* The first range that ends after that time; their number if there is none. */
uint32_t ptop_left_out_after(const struct ptop_left_out *left_out, int64_t time);
/* Whether all of that time was left out. */
bool ptop_is_left_out(const struct ptop_left_out *left_out, struct ptop_range time);

#endif
