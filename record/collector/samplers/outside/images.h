/* record/collector/samplers/outside/images.h: numbers the images of the processes that are sampled
 * from outside, and tells the unwinder what they have mapped. A zeroed table is empty. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_OUTSIDE_IMAGES_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_OUTSIDE_IMAGES_H

#include "record/collector/samplers/sampler.h"

struct ptop_images {
    struct ptop_map image_of_pid;
    uint32_t count;
};

/* A process that is not known yet gets an image, with the code that /proc shows. */
bool ptop_images_task(struct ptop_images *images, struct ptop_round *round, int32_t pid,
                      int32_t tid, struct ptop_task *out, struct ptop_error *err);
/* After a fork or an exec. The new image is empty; the process's previous one ends. */
bool ptop_images_begin(struct ptop_images *images, struct ptop_round *round, int32_t pid,
                       struct ptop_task *out, struct ptop_error *err);
/* Sends the code that /proc shows now. These two ignore a process that is not known. */
bool ptop_images_refresh(const struct ptop_images *images, struct ptop_round *round, int32_t pid,
                         struct ptop_error *err);
bool ptop_images_end(struct ptop_images *images, struct ptop_round *round, int32_t pid,
                     struct ptop_error *err);

/* Emits a mapping, with a copy of its path. */
bool ptop_emit_mapping(struct ptop_round *round, const struct ptop_task *task, int64_t time,
                       struct ptop_mapping mapping, struct ptop_error *err);

#endif
