#include "record/collector/measures/gpu_zones.h"

#include "core/model/builder.h"

static bool declare(struct ptop_gpu_zones *zones, struct ptop_error *err) {
    const struct ptop_measure measure = {.unit = PTOP_UNIT_NANOSECONDS, .kind = PTOP_SPANS};
    struct ptop_category category = {.color = PTOP_COLOR_GREEN};
    zones->is_declared = true;
    return ptop_intern_measure(zones->profile, "gpu", measure, &zones->measure, err) &&
           ptop_intern_string(zones->profile, ptop_text_of("GPU"), &category.name, err) &&
           ptop_intern_category(zones->profile, category, &zones->category, err);
}

static bool find_stack(const struct ptop_gpu_zones *zones, ptop_stack_id parent,
                       ptop_string_id name, ptop_stack_id *out, struct ptop_error *err) {
    const struct ptop_function function = {.name = name};
    struct ptop_location location = {.category = zones->category};
    ptop_location_id place;
    return ptop_intern_function(zones->profile, &function, &location.function, err) &&
           ptop_intern_location(zones->profile, &location, &place, err) &&
           ptop_intern_stack(zones->profile, parent, place, out, err);
}

/* Whatever a driver reports, no zone's self time may be negative. */
static struct ptop_range fit(struct ptop_range time, struct ptop_range room) {
    const int64_t start = PTOP_MIN(PTOP_MAX(time.start, room.start), room.end);
    return (struct ptop_range){start, PTOP_MIN(PTOP_MAX(time.end, start), room.end)};
}

bool ptop_gpu_zones_add(struct ptop_gpu_zones *zones, ptop_thread_id thread,
                        struct ptop_gpu_path *path, ptop_string_id name,
                        const struct ptop_event *event, struct ptop_error *err) {
    path->len = PTOP_MIN(path->len, event->depth);
    /* A zone is dropped if its parent was. */
    if (!ptop_bounds_admit(zones->bounds, event->gpu_time.start) || path->len != event->depth)
        return true;
    struct ptop_gpu_parent top = {.free = {0, zones->bounds->closing_time}},
                           *parent = path->len ? &path->at[path->len - 1] : &top;
    const struct ptop_range time = fit(event->gpu_time, parent->free);
    parent->free.start = time.end;
    struct ptop_span span = {
        .start = time.start, .duration = time.end - time.start, .has_parent = path->len != 0};
    struct ptop_series *series;
    TRY(zones->is_declared || declare(zones, err));
    TRY(find_stack(zones, parent->stack, name, &span.stack, err));
    TRY(ptop_intern_series(zones->profile, thread, zones->measure, &series, err));
    zones->bounds->outcome->zones++;
    return ptop_series_add_span(series, &span, err) &&
           PTOP_PUSH(path, err, (struct ptop_gpu_parent){span.stack, time});
}

bool ptop_gpu_zones_note_loss(struct ptop_gpu_zones *zones, const struct ptop_event *event,
                              struct ptop_error *err) {
    static const char *const warnings[PTOP_GPU_LOSS_COUNT] = {
        [PTOP_GPU_NO_CONTEXT] =
            "ptop_gpu_open_gl found no current context, so it gave no GPU zones",
        [PTOP_GPU_NO_TIMER] = "a GL context has no timestamp queries, so it gave no GPU zones",
        [PTOP_GPU_NOT_CURRENT] = "GPU zones were dropped because their context was not current",
        [PTOP_GPU_POOL_FULL] = "GPU zones were dropped because too many were waiting to be read",
        [PTOP_GPU_CLOCK_JUMP] = "GPU zones were dropped because the GPU's clock jumped",
    };
    if (event->time >= zones->bounds->closing_time)
        return true;
    zones->bounds->outcome->lost_gpu_zones += event->lost;
    if (zones->has_warned[event->loss])
        return true;
    zones->has_warned[event->loss] = true;
    return ptop_add_warning(zones->profile, err, "%s", warnings[event->loss]);
}
