#include "tui/commands/top/top.h"

struct ptop_live_process *top_selected(const struct top *top) {
    return top->list.cursor < top->listed.rows.len ? top->listed.rows.at[top->list.cursor].process
                                                   : NULL;
}

bool top_arrange(struct top *top, struct ptop_error *err) {
    top->query.filter = ptop_buffer_text(&top->filter.text);
    TRY(ptop_listing_arrange(&top->listed, &top->table, &top->query, err));
    const uint32_t row = ptop_listing_find(&top->listed, top->followed);
    top->list.count = top->listed.rows.len;
    top->list.cursor =
        row != PTOP_NO_ROW ? row : PTOP_MIN(top->list.cursor, PTOP_MAX(top->list.count, 1) - 1);
    return true;
}

bool top_update(struct top *top, struct ptop_error *err) {
    const struct ptop_live_process *selected = top_selected(top);
    const struct ptop_process_id favourite = selected ? selected->id : top->followed;
    ptop_machine_load_update(&top->load);
    TRY(ptop_process_table_update(&top->table, err));
    ptop_probes_update(&top->probes, &top->table, favourite);
    return top_arrange(top, err);
}

bool top_receive_dump(struct top *top, struct ptop_error *err) {
    const struct ptop_worker *worker = &top->dump.worker;
    const bool was_awaited = top->mode == TOP_DUMP && ptop_worker_is_running(worker);
    TRY(dump_page_receive(&top->dump, err));
    if (!was_awaited || ptop_worker_is_running(worker))
        return true;
    top->page.width = 0;
    if (worker->has_failed) {
        top->mode = TOP_LIST;
        top_report(top, &worker->failure);
    }
    return true;
}

void top_say(struct top *top, enum tone tone, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(top->notice.text, sizeof top->notice.text, format, arguments);
    va_end(arguments);
    top->notice.tone = tone;
}

void top_report(struct top *top, const struct ptop_error *failure) {
    const bool has_hint = failure->hint && *failure->hint;
    top_say(top, TONE_ERROR, "%s%s%s", failure->message, has_hint ? ". " : "",
            has_hint ? failure->hint : "");
}

void top_free(struct top *top) {
    ptop_probes_stop(&top->probes);
    live_view_free(&top->live);
    dump_page_free(&top->dump);
    ptop_listing_free(&top->listed);
    ptop_process_table_free(&top->table);
    line_edit_free(&top->search);
    line_edit_free(&top->filter);
    sheet_free(&top->page);
}
