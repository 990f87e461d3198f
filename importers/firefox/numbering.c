#include "importers/firefox/numbering.h"

#include <stdlib.h>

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
