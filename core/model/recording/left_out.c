#include "core/model/recording/left_out.h"

#include "core/base/bisect.h"
#include "core/base/sort.h"

static bool earliest_first(const void *a, const void *b) {
    return ((const struct ptop_range *)a)->start < ((const struct ptop_range *)b)->start;
}

bool ptop_left_out_find(const struct ptop_profile *profile, struct ptop_left_out *out,
                        struct ptop_error *err) {
    ptop_string_id name;
    out->len = 0;
    if (!ptop_strings_find(&profile->strings, ptop_text_of(PTOP_LEFT_OUT), &name))
        return true;
    for (uint32_t t = 0; t < profile->threads.len; t++) {
        const struct ptop_thread *thread = &profile->threads.at[t];
        for (uint32_t row = 0; row < thread->markers.len; row++)
            TRY(thread->markers.at[row].name.i != name.i ||
                PTOP_PUSH(out, err, thread->markers.at[row].time));
    }
    TRY(ptop_sort(out->at, out->len, sizeof *out->at, earliest_first, err));
    const uint32_t count = out->len;
    out->len = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (out->len && out->at[i].start <= out->at[out->len - 1].end)
            out->at[out->len - 1] = ptop_range_cover(out->at[out->len - 1], out->at[i]);
        else
            out->at[out->len++] = out->at[i];
    }
    return true;
}

uint32_t ptop_left_out_after(const struct ptop_left_out *left_out, int64_t time) {
    uint32_t row;
    PTOP_BISECT(row, left_out->len, left_out->at[row].end <= time);
    return row;
}

bool ptop_is_left_out(const struct ptop_left_out *left_out, struct ptop_range time) {
    const uint32_t row = ptop_left_out_after(left_out, time.start);
    return row < left_out->len && left_out->at[row].start <= time.start &&
           left_out->at[row].end >= time.end;
}
