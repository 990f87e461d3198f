/* tui/widgets/marker_table.h: rows of markers or of their totals, and one marker in full. */
#ifndef PTOP_TUI_WIDGETS_MARKER_TABLE_H
#define PTOP_TUI_WIDGETS_MARKER_TABLE_H

#include "core/events/marker_list.h"
#include "tui/widgets/sheet.h"

/* A zeroed table is empty. */
struct marker_table {
    struct canvas header;
    struct list list;
    bool shows_threads, longest_first;

    /* Payloads are parsed for the rows on screen only. */
    struct ptop_buffer gists; /* of those rows, each with a NUL after it */
    uint32_t gists_top, gists_end;
    struct ptop_fields fields;
};

/* Call when the markers or their order have changed. */
static inline void marker_table_forget(struct marker_table *table) {
    table->gists_end = 0;
}

bool marker_table_layout(struct marker_table *table, const struct ptop_profile *profile,
                         const struct ptop_marker_list *markers, struct canvas area,
                         struct ptop_error *err);
void marker_table_draw(const struct marker_table *table, const struct ptop_profile *profile,
                       const struct ptop_marker_list *markers);
void marker_table_free(struct marker_table *table);

void marker_totals_draw(const struct list *list, struct canvas header,
                        const struct ptop_profile *profile, const struct ptop_marker_totals *totals,
                        bool by_count);

/* Adds the marker's time, place and payload to a sheet that has been begun. */
bool marker_describe(struct sheet *sheet, const struct ptop_profile *profile,
                     struct ptop_marker_entry entry, struct ptop_error *err);

#endif
