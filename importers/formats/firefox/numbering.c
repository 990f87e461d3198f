#include "importers/formats/firefox/numbering.h"

#include <stdlib.h>

/* For each id, the number of the last thread that had it, from 1. */
struct seen {
    uint32_t *functions, *resources;
};

static bool merge_thread(struct ptop_numbering *numbering, uint32_t thread, struct seen seen,
                         bool repeats, struct ptop_error *err) {
    struct ptop_table_numbering *own = &numbering->threads.at[thread - 1];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < own->functions.len; i++) {
        const ptop_function_id id = own->functions.at[i];
        TRY(seen.functions[id.i] || PTOP_PUSH(&numbering->shared.functions, err, id));
        if (!repeats || seen.functions[id.i] != thread)
            own->functions.at[kept++] = id;
        seen.functions[id.i] = thread;
    }
    own->functions.len = kept;
    kept = 0;
    for (uint32_t i = 0; i < own->resources.len; i++) {
        const ptop_resource_id id = own->resources.at[i];
        TRY(seen.resources[id.i] || PTOP_PUSH(&numbering->shared.resources, err, id));
        if (!repeats || seen.resources[id.i] != thread)
            own->resources.at[kept++] = id;
        seen.resources[id.i] = thread;
    }
    own->resources.len = kept;
    return true;
}

bool ptop_numbering_merge(struct ptop_numbering *numbering, const struct ptop_profile *profile,
                          bool threads_repeat, struct ptop_error *err) {
    struct seen seen = {0};
    bool ok = PTOP_NEW(seen.functions, profile->functions.len, err) &&
              PTOP_NEW(seen.resources, profile->resources.len, err);
    for (uint32_t thread = 1; ok && thread <= numbering->threads.len; thread++)
        ok = merge_thread(numbering, thread, seen, threads_repeat, err);
    free(seen.functions);
    free(seen.resources);
    return ok;
}

static void free_tables(struct ptop_table_numbering *tables) {
    free(tables->functions.at);
    free(tables->resources.at);
}

void ptop_numbering_free(struct ptop_numbering *numbering) {
    free_tables(&numbering->shared);
    for (uint32_t i = 0; i < numbering->threads.len; i++)
        free_tables(&numbering->threads.at[i]);
    free(numbering->threads.at);
    free(numbering->categories.at);
    *numbering = (struct ptop_numbering){0};
}
