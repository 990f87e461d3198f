#include "record/collector/samplers/outside/images.h"

/* The preload numbers its images from 1. */
#define FIRST_IMAGE (UINT32_C(1) << 30)

bool ptop_emit_mapping(struct ptop_round *round, const struct ptop_task *task, int64_t time,
                       struct ptop_mapping mapping, struct ptop_error *err) {
    char *path = ptop_round_allocate(round, mapping.path.len, err);
    TRY(path);
    mapping.path.at = memcpy(path, mapping.path.at, mapping.path.len);
    return ptop_round_emit(
        round, &(struct ptop_task_event){PTOP_PROCESS_MAP, *task, time, .mapping = mapping}, err);
}

bool ptop_images_refresh(const struct ptop_images *images, struct ptop_round *round, int32_t pid,
                         struct ptop_error *err) {
    const struct ptop_task task = {ptop_map_get(&images->image_of_pid, (uint32_t)pid), pid,
                                   .tid = pid};
    struct ptop_buffer maps = {0};
    struct ptop_mapping mapping;
    bool ok = task.image == 0 || ptop_maps_read(pid, &maps, err);
    for (struct ptop_text rest = ptop_buffer_text(&maps); ok && ptop_maps_next(&rest, &mapping);)
        ok = !mapping.is_executable || ptop_emit_mapping(round, &task, round->now, mapping, err);
    ptop_buffer_free(&maps);
    return ok;
}

bool ptop_images_end(struct ptop_images *images, struct ptop_round *round, int32_t pid,
                     struct ptop_error *err) {
    const struct ptop_task task = {ptop_map_get(&images->image_of_pid, (uint32_t)pid), pid,
                                   .tid = pid};
    if (task.image == 0)
        return true;
    ptop_map_remove(&images->image_of_pid, (uint32_t)pid);
    return ptop_round_emit(
        round, &(struct ptop_task_event){PTOP_IMAGE_END, task, .time = round->now}, err);
}

bool ptop_images_begin(struct ptop_images *images, struct ptop_round *round, int32_t pid,
                       struct ptop_task *out, struct ptop_error *err) {
    TRY(ptop_images_end(images, round, pid, err));
    uint32_t *image = ptop_map_slot(&images->image_of_pid, (uint32_t)pid, err);
    TRY(image);
    *image = FIRST_IMAGE + images->count++;
    *out = (struct ptop_task){*image, pid, .tid = pid};
    return true;
}

bool ptop_images_task(struct ptop_images *images, struct ptop_round *round, int32_t pid,
                      int32_t tid, struct ptop_task *out, struct ptop_error *err) {
    *out = (struct ptop_task){ptop_map_get(&images->image_of_pid, (uint32_t)pid), .pid = pid};
    TRY(out->image || (ptop_images_begin(images, round, pid, out, err) &&
                       ptop_images_refresh(images, round, pid, err)));
    out->tid = tid;
    return true;
}
