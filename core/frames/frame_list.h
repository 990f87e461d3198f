/* core/frames/frame_list.h: the frames of a scope together with those that were lost, in two
 * orders. */
#ifndef PTOP_CORE_FRAMES_FRAME_LIST_H
#define PTOP_CORE_FRAMES_FRAME_LIST_H

#include "core/frames/histogram.h"
#include "core/query/scope.h"

/* One frame, or a run of frames of which nothing was kept. */
struct ptop_frame_entry {
    uint64_t id, last_id;
    int64_t start, duration;
    ptop_frame_row row; /* in the scope's frames; only when `is_kept` */
    bool is_kept, is_affected;
};

struct ptop_frame_list {
    PTOP_ARRAY(struct ptop_frame_entry) entries; /* by id */
    uint32_t *worst_first;                       /* rows of `entries`; lost runs come last */
    uint32_t kept;
    struct ptop_distribution whole; /* of the frames that lost nothing */
};

/* Lists the frames within --range, whichever one --frame-id chose. Free *out even on failure. */
bool ptop_frame_list_build(const struct ptop_scope *scope,
                           const struct ptop_completeness *completeness,
                           struct ptop_frame_list *out, struct ptop_error *err);
/* The same, but when --frame-id chose a frame, the list holds only that frame. */
bool ptop_frame_list_build_chosen(const struct ptop_scope *scope,
                                  const struct ptop_completeness *completeness,
                                  struct ptop_frame_list *out, struct ptop_error *err);
void ptop_frame_list_free(struct ptop_frame_list *list); /* leaves it zeroed */

/* The first entry that ends at this id or later; the number of entries if there is none. */
uint32_t ptop_frame_list_find(const struct ptop_frame_list *list, uint64_t id);
uint32_t ptop_frame_list_count_over(const struct ptop_frame_list *list, int64_t budget);
/* How many of the kept frames lost some of their events. */
uint32_t ptop_frame_list_count_affected(const struct ptop_frame_list *list);
/* A histogram of the frames that lost nothing. Unless `worst` is NULL, it receives the entry of
 * the slowest frame in each bin that is not empty. */
struct ptop_histogram ptop_frame_list_histogram(const struct ptop_frame_list *list,
                                                uint32_t most_bins, uint32_t *worst);

#endif
