#include "tui/widgets/marker_table.h"

#include "core/base/utf8.h"
#include "tui/text/cells.h"
#include "tui/text/marker_text.h"
#include "tui/text/thread_text.h"

enum { START_COLUMNS = 12, FIGURE_COLUMNS = 10, THREAD_COLUMNS = 15 };

bool marker_table_layout(struct marker_table *table, const struct ptop_profile *profile,
                         const struct ptop_marker_list *markers, struct canvas area,
                         struct ptop_error *err) {
    table->header = canvas_take_top(&area, area.height > 2);
    list_layout(&table->list, area, markers->len);
    const uint32_t top = table->list.top, end = list_end(&table->list);
    if (table->gists_top == top && table->gists_end == end)
        return true;
    marker_table_forget(table);
    table->gists.len = 0;
    for (uint32_t row = top; row < end; row++) {
        const struct ptop_marker_entry entry = markers->at[row];
        TRY(ptop_marker_read_fields(profile, &profile->threads.at[entry.thread.i],
                                    ptop_marker_of(profile, entry), &table->fields, err));
        TRY(marker_append_gist(&table->gists, &table->fields, err));
        TRY(ptop_buffer_append(&table->gists, (struct ptop_text){"", 1}, err));
    }
    table->gists_top = top;
    table->gists_end = end;
    return true;
}

static void put_gap(struct pen *pen) {
    pen_put(pen, ROLE_PLAIN, pen_room(pen) >= 2 ? "  " : "");
}

static void put_column(struct pen *pen, enum role role, int columns, const char *text) {
    struct pen field = pen_take(pen, columns);
    put_gap(&field);
    pen_put(&field, role, text);
    pen_finish(&field, role);
}

static enum role ink_of(const struct ptop_profile *profile, ptop_category_id category) {
    const enum ptop_color color = profile->categories.at[category.i].color;
    return color < PTOP_COLOR_RED ? ROLE_PLAIN : role_in_color(ROLE_INK, color);
}

static void put_title(struct pen *pen, int columns, const char *title, bool is_order) {
    pen_right(pen, is_order ? ROLE_STRONG : ROLE_QUIET, columns, title);
}

static int thread_columns(const struct marker_table *table) {
    enum { ROOM_FOR_THREADS = 70 };
    const int width = table->list.rows.width;
    return table->shows_threads && width >= ROOM_FOR_THREADS ? PTOP_MAX(THREAD_COLUMNS, width / 7)
                                                             : 0;
}

void marker_table_draw(const struct marker_table *table, const struct ptop_profile *profile,
                       const struct ptop_marker_list *markers) {
    struct pen pen = canvas_pen(table->header, 0);
    put_title(&pen, START_COLUMNS, "Start ms", !table->longest_first);
    put_title(&pen, FIGURE_COLUMNS, "Duration", table->longest_first);
    put_column(&pen, ROLE_QUIET, thread_columns(table), "Thread");
    put_column(&pen, ROLE_QUIET, pen_room(&pen), "Marker");
    const char *gist = table->gists.at;
    for (uint32_t row = table->list.top; row < list_end(&table->list); row++) {
        const struct ptop_marker *marker = ptop_marker_of(profile, markers->at[row]);
        pen = list_pen(&table->list, row);
        pen_right(&pen, ROLE_PLAIN, START_COLUMNS, marker_start(profile, marker).text);
        pen_right(&pen, ROLE_PLAIN, FIGURE_COLUMNS, marker_duration(marker).text);
        put_column(&pen, ROLE_QUIET, thread_columns(table),
                   marker_thread(profile, markers->at[row].thread).text);
        put_gap(&pen);
        pen_put(&pen, ink_of(profile, marker->category), ptop_string(profile, marker->name));
        put_column(&pen, ROLE_QUIET, pen_room(&pen), gist);
        gist += strlen(gist) + 1;
    }
    list_draw_scrollbar(&table->list);
}

void marker_table_free(struct marker_table *table) {
    ptop_buffer_free(&table->gists);
    ptop_fields_free(&table->fields);
}

static double share_of(const struct ptop_marker_total *total, const struct ptop_marker_total *first,
                       bool by_count) {
    if (by_count || first->total == 0)
        return (double)total->count / first->count;
    return (double)total->total / (double)first->total;
}

void marker_totals_draw(const struct list *list, struct canvas header,
                        const struct ptop_profile *profile, const struct ptop_marker_totals *totals,
                        bool by_count) {
    enum { ROOM_FOR_BARS = 70 };
    const int bar = list->rows.width >= ROOM_FOR_BARS ? list->rows.width / 8 : 0;
    struct pen pen = canvas_pen(header, 0);
    put_title(&pen, FIGURE_COLUMNS - 1, "Count", by_count);
    put_title(&pen, FIGURE_COLUMNS - 1, "Total", !by_count);
    put_title(&pen, FIGURE_COLUMNS - 1, "Mean", false);
    put_title(&pen, FIGURE_COLUMNS - 1, "Max", false);
    pen_take(&pen, bar ? bar + 2 : 0);
    put_column(&pen, ROLE_QUIET, pen_room(&pen), "Marker");
    for (uint32_t row = list->top; row < list_end(list); row++) {
        const struct ptop_marker_total *total = &totals->at[row];
        const double times[] = {(double)total->total, ptop_marker_mean(total),
                                (double)total->longest};
        const enum role ink = ink_of(profile, total->category);
        pen = list_pen(list, row);
        pen_right(&pen, ROLE_PLAIN, FIGURE_COLUMNS - 1, quantity_count(total->count).text);
        for (size_t i = 0; i < PTOP_COUNT(times); i++)
            pen_right(&pen, ROLE_PLAIN, FIGURE_COLUMNS - 1,
                      marker_total_time(total, times[i]).text);
        if (bar) {
            put_gap(&pen);
            pen_bar(&pen, ink == ROLE_PLAIN ? ROLE_QUIET : ink, bar, 0,
                    share_of(total, &totals->at[0], by_count));
        }
        put_column(&pen, ROLE_PLAIN, pen_room(&pen), ptop_string(profile, total->name));
    }
    list_draw_scrollbar(list);
}

static bool add_field(struct sheet *sheet, const struct ptop_field *field,
                      struct ptop_buffer *scratch, struct ptop_error *err) {
    struct quantity storage;
    scratch->len = 0;
    TRY(ptop_utf8_repair(scratch, field->label, err));
    TRY(ptop_buffer_append(scratch, (struct ptop_text){"", 1}, err));
    const size_t value_at = scratch->len;
    TRY(ptop_utf8_repair(scratch, marker_field_value(field, &storage), err));
    return sheet_entry(sheet, scratch->at, err, "%s", scratch->at + value_at);
}

static bool add_place(struct sheet *sheet, const struct ptop_profile *profile,
                      const struct ptop_thread *thread, const struct ptop_marker *marker,
                      struct ptop_error *err) {
    const bool is_instant = marker->kind == PTOP_MARKER_INSTANT;
    const char *category = ptop_category_name(profile, marker->category);
    sheet->role = ROLE_STRONG;
    TRY(sheet_entry(sheet, "Marker", err, "%s", ptop_string(profile, marker->name)));
    sheet->role = ROLE_PLAIN;
    return sheet_entry(sheet, "At", err, "%s ms%s%s on %s%s%s", marker_start(profile, marker).text,
                       is_instant ? "" : " for ", is_instant ? "" : marker_duration(marker).text,
                       thread_name(profile, thread), *category ? " · " : "", category);
}

bool marker_describe(struct sheet *sheet, const struct ptop_profile *profile,
                     struct ptop_marker_entry entry, struct ptop_error *err) {
    enum { NARROWEST_LABELS = 10, WIDEST_LABELS = 24 };
    const struct ptop_thread *thread = &profile->threads.at[entry.thread.i];
    const struct ptop_marker *marker = ptop_marker_of(profile, entry);
    struct ptop_fields fields = {0};
    struct ptop_buffer scratch = {0};
    bool ok = ptop_marker_read_fields(profile, thread, marker, &fields, err);
    int labels = NARROWEST_LABELS;
    for (uint32_t i = 0; ok && i < fields.list.len; i++)
        labels = PTOP_MAX(labels, cells_width(fields.list.at[i].label));
    sheet_set_label_width(sheet, PTOP_MIN(labels, WIDEST_LABELS));
    ok = ok && add_place(sheet, profile, thread, marker, err);
    for (uint32_t i = 0; ok && i < fields.list.len; i++)
        ok = add_field(sheet, &fields.list.at[i], &scratch, err);
    ptop_buffer_free(&scratch);
    ptop_fields_free(&fields);
    return ok;
}
