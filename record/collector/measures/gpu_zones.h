/* record/collector/measures/gpu_zones.h: turns GPU zones into the spans of the measure "gpu", on
 * the thread that collected them. Each comes whole, after the zone that holds it. */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_GPU_ZONES_H
#define PTOP_RECORD_COLLECTOR_MEASURES_GPU_ZONES_H

#include "core/zones/decoder.h"
#include "record/collector/bounds.h"

struct ptop_gpu_parent {
    ptop_stack_id stack;
    struct ptop_range free; /* the part of its time that later zones within it may have */
};

/* One thread's zones that may yet get children, outermost first. */
struct ptop_gpu_path {
    struct ptop_gpu_parent *at;
    uint32_t len, cap;
};

/* The caller sets `profile` and `bounds`, and zeroes the other fields. */
struct ptop_gpu_zones {
    struct ptop_profile *profile;
    struct ptop_bounds *bounds;
    bool is_declared;
    ptop_measure_id measure;
    ptop_category_id category;
    bool has_warned[PTOP_GPU_LOSS_COUNT];
};

/* May give the thread another series. */
bool ptop_gpu_zones_add(struct ptop_gpu_zones *zones, ptop_thread_id thread,
                        struct ptop_gpu_path *path, ptop_string_id name,
                        const struct ptop_event *event, struct ptop_error *err);
bool ptop_gpu_zones_note_loss(struct ptop_gpu_zones *zones, const struct ptop_event *event,
                              struct ptop_error *err);

#endif
