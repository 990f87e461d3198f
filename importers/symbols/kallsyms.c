#include "importers/symbols/kallsyms.h"

#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/base/sort.h"

/* The list gives no sizes, so this keeps the last function of a module from naming all after it. */
enum { LONGEST_FUNCTION = 256 << 10 };

static bool parse_line(struct ptop_text line, struct ptop_kernel_symbol *out) {
    struct ptop_text address, type;
    char digits[17] = "", *end;
    TRY(ptop_text_split(&line, ' ', &address) && address.len < sizeof digits &&
        ptop_text_split(&line, ' ', &type) && type.len == 1 && memchr("tTwW", type.at[0], 4) &&
        ptop_text_split(&line, '\t', &out->name));
    out->module = line;
    out->address = strtoull(memcpy(digits, address.at, address.len), &end, 16);
    return *end == '\0' && out->address != 0 && out->name.len != 0;
}

static bool lowest_first(const void *a, const void *b) {
    return ((const struct ptop_kernel_symbol *)a)->address <
           ((const struct ptop_kernel_symbol *)b)->address;
}

bool ptop_kallsyms_parse(struct ptop_text text, struct ptop_kallsyms *out, struct ptop_error *err) {
    struct ptop_kernel_symbol symbol;
    for (struct ptop_text line;
         out->symbols.len < PTOP_MOST_KERNEL_SYMBOLS && ptop_text_split(&text, '\n', &line);)
        TRY(!parse_line(line, &symbol) || PTOP_PUSH(&out->symbols, err, symbol));
    return ptop_sort(out->symbols.at, out->symbols.len, sizeof symbol, lowest_first, err);
}

const struct ptop_kernel_symbol *ptop_kallsyms_find(const struct ptop_kallsyms *table,
                                                    uint64_t address) {
    uint32_t below;
    PTOP_BISECT(below, table->symbols.len, table->symbols.at[below].address <= address);
    const struct ptop_kernel_symbol *symbol = below ? &table->symbols.at[below - 1] : NULL;
    return symbol && address - symbol->address < LONGEST_FUNCTION ? symbol : NULL;
}
