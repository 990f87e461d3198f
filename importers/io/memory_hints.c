#include "importers/io/memory_hints.h"

#include <stdatomic.h>
#include <stdbool.h>

static void (*hint_handler)(enum ptop_memory_hint);

void ptop_memory_set_hint_handler(void (*handler)(enum ptop_memory_hint)) {
    hint_handler = handler;
}

void ptop_memory_hint(enum ptop_memory_hint hint) {
    if (hint_handler)
        hint_handler(hint);
}

void ptop_memory_note_input(uint64_t bytes_read) {
    enum { LARGE_INPUT = 4 << 20 };
    static atomic_bool has_hinted;
    if (bytes_read >= LARGE_INPUT && !has_hinted && !atomic_exchange(&has_hinted, true))
        ptop_memory_hint(PTOP_MEMORY_MANY_TABLES);
}
