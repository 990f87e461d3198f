#include "tui/text/assembly_text.h"

#include <inttypes.h>
#include <stdio.h>

const char assembly_no_code[] =
    "the capture holds none, and no binary with its build id is here (see --symbol-dir)";

const char *assembly_unlisted_reason(const struct ptop_assembly *assembly) {
    return assembly->block_count > PTOP_MOST_LISTED_BLOCKS
               ? "in less expensive copies of the function"
               : "where no code was found";
}

struct ptop_text assembly_code_text(const struct ptop_assembly_row *row) {
    const char *end = *row->callee ? strchr(row->text, '*') : NULL;
    if (*row->callee && !end)
        end = strrchr(row->text, ' ');
    return end ? (struct ptop_text){row->text, (size_t)(end + 1 - row->text)}
               : ptop_text_of(row->text);
}

int assembly_address_digits(const struct ptop_assembly *assembly) {
    uint64_t highest = 0;
    for (uint32_t i = 0; i < assembly->rows.len; i++)
        highest = PTOP_MAX(highest, assembly->rows.at[i].address);
    return snprintf(NULL, 0, "%" PRIx64, highest);
}
