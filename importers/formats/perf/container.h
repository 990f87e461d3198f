/* importers/formats/perf/container.h: the records of a perf.data, in the order of their times.
 * perf writes each processor's records in batches, and the build ids last, so the file is read
 * twice. Only the places of the records are held in memory. */
#ifndef PTOP_IMPORTERS_FORMATS_PERF_CONTAINER_H
#define PTOP_IMPORTERS_FORMATS_PERF_CONTAINER_H

#include "importers/formats/import.h"
#include "importers/formats/perf/header.h"

struct ptop_perf_place {
    int64_t time;
    uint64_t offset : 47, is_unpacked : 1, size : 16;
};

struct ptop_perf_part {
    int descriptor; /* -1 if there is none */
    uint64_t size;
};

struct ptop_perf_container {
    struct ptop_perf_recording *recording;
    struct ptop_load_progress progress;
    struct ptop_perf_part file, unpacked; /* the second holds what perf record -z compressed */
    void *decompressor;
    uint64_t packed_bytes;
    uint64_t *record; /* the last that was read */
    PTOP_ARRAY(struct ptop_perf_place) places;
};

/* Fills the recording. Close the container whether this fails or not. */
bool ptop_perf_container_open(struct ptop_perf_container *container, struct ptop_stream *in,
                              const struct ptop_import_options *options,
                              struct ptop_perf_recording *recording, struct ptop_error *err);
/* *out is valid until the next call. */
bool ptop_perf_container_read(struct ptop_perf_container *container, uint32_t row,
                              const struct perf_event_header **out, struct ptop_error *err);
void ptop_perf_container_close(struct ptop_perf_container *container);

#endif
