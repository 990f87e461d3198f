/* importers/formats/perf/chain.h: from the frame lines of one sample to its stack. A long recording
 * repeats a few thousand lines, so each is parsed once and then looked up by its bytes. */
#ifndef PTOP_IMPORTERS_FORMATS_PERF_CHAIN_H
#define PTOP_IMPORTERS_FORMATS_PERF_CHAIN_H

#include "core/model/profile.h"

struct ptop_perf_row;

/* Rows of the known lines. `source` is 0 unless a source line followed the frame. */
struct ptop_perf_link {
    uint32_t frame, source;
};

/* The frames nearest the root, once they are a stack. */
struct ptop_perf_trunk {
    ptop_stack_id stack;
    uint32_t host; /* the row that names the module of the last */
    bool is_idle;
};

struct ptop_perf_chain {
    struct ptop_profile *profile;
    struct ptop_strings lines;
    PTOP_ARRAY(struct ptop_perf_row) rows;   /* one for each of `lines` */
    struct ptop_map file_of_function;        /* by name and resource */
    PTOP_ARRAY(struct ptop_perf_link) links; /* of the open sample, leaf first */
    struct ptop_perf_trunk trunk;            /* follows the links */
};

/* Free the chain whether this fails or not. */
bool ptop_perf_chain_init(struct ptop_perf_chain *chain, struct ptop_profile *profile,
                          struct ptop_error *err);
void ptop_perf_chain_free(struct ptop_perf_chain *chain);

/* These add the line to the open sample. The first does so only if the line was added before. */
bool ptop_perf_chain_repeat(struct ptop_perf_chain *chain, struct ptop_text line, bool *is_known,
                            struct ptop_error *err);
bool ptop_perf_chain_add_frame(struct ptop_perf_chain *chain, struct ptop_text line,
                               struct ptop_error *err);
bool ptop_perf_chain_add_source(struct ptop_perf_chain *chain, struct ptop_text line,
                                struct ptop_error *err);

/* Moves all but the first `leaves` links to the trunk. */
bool ptop_perf_chain_grow(struct ptop_perf_chain *chain, uint32_t leaves, struct ptop_error *err);

#endif
