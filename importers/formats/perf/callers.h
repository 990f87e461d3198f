/* importers/formats/perf/callers.h: a cache from the bytes of all of a sample's caller lines to
 * their stack. The leaf's address varies, but the lines after it have mostly been seen before. */
#ifndef PTOP_IMPORTERS_FORMATS_PERF_CALLERS_H
#define PTOP_IMPORTERS_FORMATS_PERF_CALLERS_H

#include "importers/encoding/lines.h"
#include "importers/formats/perf/chain.h"

struct ptop_perf_known_callers;

/* A zeroed one is empty and ready for use. */
struct ptop_perf_callers {
    struct ptop_string_pool texts;
    size_t kept_bytes;
    PTOP_ARRAY(struct ptop_perf_known_callers) known;
    struct ptop_index index;

    /* The lines last looked for, which lie in the reader's window until it has passed them. */
    struct ptop_text text;
    uint32_t hash;
    uint64_t last_line, skipped;
    uint32_t leaves; /* the links before them; 0 unless they are to be remembered */
};

void ptop_perf_callers_free(struct ptop_perf_callers *callers);

/* Call after a line of a chain. If the lines up to the blank one are known, it skips them. */
void ptop_perf_recall_callers(struct ptop_perf_callers *callers, struct ptop_lines *lines,
                              struct ptop_perf_chain *chain);
/* Call at the end of each sample, before the chain is made a stack. */
bool ptop_perf_remember_callers(struct ptop_perf_callers *callers, const struct ptop_lines *lines,
                                struct ptop_perf_chain *chain, struct ptop_error *err);

#endif
