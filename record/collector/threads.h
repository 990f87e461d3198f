/* record/collector/threads.h: the threads of a recording, as rows of the profile with their names.
 */
#ifndef PTOP_RECORD_COLLECTOR_THREADS_H
#define PTOP_RECORD_COLLECTOR_THREADS_H

#include "importers/unwind/unwinder.h"
#include "record/collector/queue.h"

struct ptop_listed_thread {
    uint32_t image;    /* the latest that named it */
    uint32_t previous; /* one more than the row of its process's previous thread, or 0 */
    int64_t last_sample;
};

/* Set the first, and zero the rest. */
struct ptop_thread_table {
    struct ptop_profile *profile;
    PTOP_ARRAY(struct ptop_listed_thread) threads;  /* by row */
    struct ptop_map row_of_thread, last_of_process; /* to one more than a row */
    struct ptop_map name_of_process;                /* to a string */
};

/* A pid of another namespace means nothing in /proc. */
static inline struct ptop_image ptop_image_of(const struct ptop_ring_origin *origin) {
    return (struct ptop_image){origin->image, origin->is_foreign ? 0 : origin->pid};
}

/* Two namespaces may both have a pid, so there the image tells processes apart. */
uint32_t ptop_process_key(const struct ptop_ring_origin *origin);

/* Gives the thread's row, which it adds if need be. */
bool ptop_thread_table_list(struct ptop_thread_table *thread_table,
                            const struct ptop_ring_origin *origin, ptop_thread_id *out,
                            struct ptop_error *err);
/* For a thread that is new, or has a new name. */
bool ptop_thread_table_name(struct ptop_thread_table *thread_table,
                            const struct ptop_ring_origin *origin, struct ptop_error *err);
void ptop_thread_table_free(struct ptop_thread_table *thread_table);

#endif
