/* importers/formats/ptop/write_rows.h: finds what is new in a profile, and makes rows of it. */
#ifndef PTOP_IMPORTERS_FORMATS_PTOP_WRITE_ROWS_H
#define PTOP_IMPORTERS_FORMATS_PTOP_WRITE_ROWS_H

#include "core/model/profile.h"
#include "importers/formats/ptop/output.h"

struct written_list {
    uint32_t entries;
    uint32_t number_plus_one; /* a file has no empty lists, so it numbers them itself */
};

/* How far the file has caught up with the profile. Start with {0}. */
struct written {
    uint32_t rows[TABLE_COUNT], catalog[PTOP_PHASE_ORIGIN_COUNT];
    struct ptop_map events; /* the rows of each series, marker list and counter */
    uint64_t emptied_frames;
    PTOP_ARRAY(struct written_list) lists;
    uint32_t list_count;

    /* Rows that may change. */
    struct state_row state;
    PTOP_ARRAY(struct process_row) processes;
    PTOP_ARRAY(struct thread_row) threads;
    PTOP_ARRAY(struct fact_row) facts;
};

/* In an order in which a row refers only to rows before it. */
bool native_write_rows(struct native_output *out, const struct ptop_profile *profile,
                       struct written *written);
void native_written_free(struct written *written);

#endif
