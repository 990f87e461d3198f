/* core/extract/extract.h: a new profile, made of what queries keep of other profiles (the inputs).
 * An empty query on the extract gives the stacks and weights that the queries gave on the inputs.
 * Each input after the first begins where the previous one ends, and has its own processes. */
#ifndef PTOP_CORE_EXTRACT_EXTRACT_H
#define PTOP_CORE_EXTRACT_EXTRACT_H

#include "core/model/profile.h"
#include "core/query/query.h"

/* The label of a fact that gives the query by which an extract was made. */
#define PTOP_QUERY_FACT "Written with"

/* Start with {0}. */
struct ptop_extract {
    bool omits_arguments; /* of recorded command lines; set it before the first input */
    bool had_arguments;   /* whether any were left out */
    /* Published after each input. Its default measure is set, if it has any, and its stacks have
     * the categories that their locations lead to. */
    struct ptop_profile *profile;
    uint32_t input_count;
    PTOP_ARRAY(uint32_t) inputs_of_measure; /* how many have added to each */
    struct ptop_map input_of_pid;           /* 1 more than the first input that had it */
};

/* The input must be prepared for the query, and may be freed afterwards. `name` stands for it in
 * warnings. After a failure the extract can only be freed. */
bool ptop_extract_add(struct ptop_extract *extract, const struct ptop_profile *input,
                      const char *name, const struct ptop_query *query, struct ptop_error *err);
/* Call after the last input. Adds a warning if some of them lack the default measure. */
bool ptop_extract_warn_of_measures(struct ptop_extract *extract, struct ptop_error *err);
/* The query, with "..." for each name or text that the extract does not hold, so that saving the
 * query gives away nothing that it dropped. Free *out even on failure. */
bool ptop_extract_redact_query(const struct ptop_extract *extract, const struct ptop_query *query,
                               struct ptop_query *out, struct ptop_error *err);
void ptop_extract_free(struct ptop_extract *extract);

#endif
