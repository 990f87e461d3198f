/* The tables of a binary that ptop reads without libdw: Go's, and those of split DWARF. */
#include <string.h>

#include "importers/symbols/dwarf/split_tables.h"
#include "importers/symbols/go/go_table.h"
#include "tests/fuzz/targets.h"

enum { QUESTIONS = 64 };

static void read_go_table(struct ptop_text input, struct random *random) {
    struct ptop_go_table table;
    if (!ptop_go_table_parse(input, &table))
        return;
    table.function_data = input;
    ptop_go_table_fits_data(&table);
    for (uint64_t i = 0; i < QUESTIONS; i++) {
        const uint64_t address = one_in(random, 8) ? extreme_bits(random) : i;
        struct ptop_symbol chain[PTOP_CHAIN_MAX];
        const uint32_t len = ptop_go_table_look_up(&table, address, chain);
        REQUIRE(len <= PTOP_CHAIN_MAX);
        for (uint32_t depth = 0; depth < len; depth++)
            REQUIRE(chain[depth].name[0] && strlen(chain[depth].name) < input.len &&
                    strlen(chain[depth].file) < input.len);
        struct ptop_go_frame frame;
        REQUIRE(!ptop_go_table_frame(&table, address, &frame) ||
                (len != 0 && frame.function_start <= address));
    }
}

static void read_package_index(struct ptop_text input) {
    struct ptop_split_sections sections;
    for (size_t i = 0; i < PTOP_SPLIT_SECTIONS; i++)
        sections.at[i] = input;
    if (!ptop_package_narrow(input, 1, &sections))
        return;
    for (const struct ptop_text *part = sections.at; part < sections.at + PTOP_SPLIT_SECTIONS;
         part++)
        REQUIRE(!part->len ||
                (part->at >= input.at && part->at + part->len <= input.at + input.len));
}

static void read_range_lists(struct ptop_text input, struct random *random) {
    uint64_t start, end;
    ptop_range_list_offset(input, one_in(random, 2) ? 0 : extreme_bits(random), &start);
    for (unsigned kind = 0; kind < 4; kind++) {
        struct ptop_range_list list = {input, input, extreme_bits(random), kind & 1 ? 4 : 8,
                                       kind & 2};
        for (size_t count = 1; ptop_range_list_next(&list, &start, &end); count++)
            REQUIRE(count <= input.len);
    }
}

void fuzz_tables(struct ptop_text input) {
    struct random random = random_of(input);
    read_go_table(input, &random);
    read_package_index(input);
    read_range_lists(input, &random);
}
