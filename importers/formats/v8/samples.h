/* importers/formats/v8/samples.h: one run of V8's sampler, from a .cpuprofile or from a trace's
 * chunks. */
#ifndef PTOP_IMPORTERS_FORMATS_V8_SAMPLES_H
#define PTOP_IMPORTERS_FORMATS_V8_SAMPLES_H

#include "importers/encoding/json/scanner.h"
#include "importers/formats/v8/nodes.h"

struct v8_numbers {
    double *at;
    uint32_t len, cap;
};

struct v8_run {
    struct v8_nodes nodes;
    struct v8_numbers node_ids, deltas, timestamps; /* times are microseconds */
    struct v8_numbers lines;                        /* of the samples, in a trace; may stop short */
    uint32_t aligned;                               /* samples in the chunks before this one */
    double start, end;
    bool has_functions, has_samples, is_nested, weighs_bytes;
};

/* Reads a member such as "nodes" or "samples", and adds it to what is there; skips any other. */
bool v8_run_read(struct v8_run *run, struct ptop_profile *profile, struct ptop_json *json,
                 struct ptop_text key);
/* Gives each sample so far a time delta, so that a short list does not shift later chunks. */
bool v8_run_align(struct v8_run *run, struct ptop_error *err);
/* Adds the samples to the thread. One that names no node is counted in *strays, or refused if that
 * is NULL. */
bool v8_run_resolve(struct v8_run *run, struct ptop_profile *profile, ptop_thread_id thread,
                    uint64_t *strays, struct ptop_error *err);
void v8_run_free(struct v8_run *run);

/* Sets the interval of the series' measure, unless it has one, to the mean gap between samples. */
void v8_guess_interval(struct ptop_profile *profile, const struct ptop_series *series);

#endif
