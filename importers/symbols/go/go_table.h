/* importers/symbols/go/go_table.h: the table by which Go's runtime names and unwinds its own
 * stacks (pclntab). It stays in a stripped binary. This reads the formats of Go 1.18 and 1.20, for
 * 64-bit little-endian processors. The table is read in place, and nothing is allocated. A damaged
 * part gives no answer, and is no error. */
#ifndef PTOP_IMPORTERS_SYMBOLS_GO_GO_TABLE_H
#define PTOP_IMPORTERS_SYMBOLS_GO_GO_TABLE_H

#include "importers/symbols/chain.h"

/* A zeroed one has no functions. It borrows all its bytes. */
struct ptop_go_table {
    struct ptop_text names, unit_files, file_names, values, functions;
    uint32_t function_count;
    uint8_t instruction_bytes; /* the unit of addresses in `values` */
    bool has_start_lines;      /* since Go 1.20 */

    /* These two are not in the table. The runtime's module data has them. */
    uint64_t code_start;
    struct ptop_text function_data; /* if it is empty, no inlined calls are found */
};

/* `bytes` start with the header, and may go on past the table's end. */
bool ptop_go_table_parse(struct ptop_text bytes, struct ptop_go_table *out);
/* Whether the table's first lists of inlined calls make sense with its `function_data`. */
bool ptop_go_table_fits_data(const struct ptop_go_table *table);

/* Fills `chain`, outermost first, and returns its length: 0 outside Go's functions. If calls are
 * inlined deeper than the chain is long, it has only the outermost function. */
uint32_t ptop_go_table_look_up(const struct ptop_go_table *table, uint64_t address,
                               struct ptop_symbol chain[PTOP_CHAIN_MAX]);

struct ptop_go_extent {
    const char *name; /* of the function that was called */
    uint64_t start, size;
    uint64_t next_line; /* the address at which the line changes; 0 if it has none */
};

bool ptop_go_table_extent(const struct ptop_go_table *table, uint64_t address,
                          struct ptop_go_extent *out);

/* By a function's name. A Go program is one binary, in which its runtime would not stand out. */
bool ptop_is_go_runtime(struct ptop_text name);

enum ptop_go_frame_kind {
    PTOP_GO_CALLED,
    PTOP_GO_OUTERMOST,   /* of a goroutine, a thread or a signal handler */
    PTOP_GO_INJECTED,    /* the runtime made up the call, from wherever the goroutine was */
    PTOP_GO_CALLED_BACK, /* from C; it stands on the goroutine that called C */
    PTOP_GO_SWITCHING,   /* it may have moved to another stack */
};

struct ptop_go_frame {
    enum ptop_go_frame_kind kind;
    uint32_t bytes; /* how far the function has moved the stack pointer */
    uint64_t function_start;
};

bool ptop_go_table_frame(const struct ptop_go_table *table, uint64_t address,
                         struct ptop_go_frame *out);

#endif
