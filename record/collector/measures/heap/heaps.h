/* record/collector/measures/heap/heaps.h: the lanes of --allocations, as measures and counters of a
 * profile. Each image has a heap of its own, which starts empty. */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_HEAP_HEAPS_H
#define PTOP_RECORD_COLLECTOR_MEASURES_HEAP_HEAPS_H

#include "importers/unwind/unwinder.h"
#include "record/collector/bounds.h"
#include "record/collector/measures/heap/account.h"
#include "record/collector/queue.h"

/* Gives a thread's row in the profile, which it adds if need be. */
struct ptop_thread_lister {
    bool (*list)(void *context, const struct ptop_task *task, int64_t time, ptop_thread_id *out,
                 struct ptop_error *err);
    void *context;
};

/* The caller sets `profile`, `unwinder`, `bounds` and `threads`, and zeroes the other fields.
 * Then open it. */
struct ptop_heaps {
    struct ptop_profile *profile;
    struct ptop_unwinder *unwinder;
    struct ptop_bounds *bounds;
    struct ptop_thread_lister threads;

    struct ptop_heap_measures measures;
    bool began_late;
    uint64_t damaged;
    PTOP_ARRAY(struct ptop_heap) all;
    struct ptop_map row_of_image; /* to a row + 1 */
};

bool ptop_heaps_open(struct ptop_heaps *heaps, const struct ptop_record_options *options,
                     struct ptop_error *err);
void ptop_heaps_free(struct ptop_heaps *heaps);

/* These take a PTOP_DATA_HEAP, a PTOP_DATA_HEAP_SWEEP and a PTOP_IMAGE_END. */
bool ptop_heaps_add(struct ptop_heaps *heaps, const struct ptop_task_event *event,
                    struct ptop_error *err);
bool ptop_heaps_sweep(struct ptop_heaps *heaps, struct ptop_error *err);
bool ptop_heaps_end_image(struct ptop_heaps *heaps, uint32_t image, struct ptop_error *err);
/* Once the outcome has its ending and its counts. */
bool ptop_heaps_close(struct ptop_heaps *heaps, struct ptop_error *err);

#endif
