#include "tui/commands/top/dump_page.h"

#include "core/base/clock.h"
#include "tui/cli/command.h"
#include "tui/state/notice.h"

enum { SHEET_MARGINS = 2, NARROWEST = 40 };

struct dump_order {
    struct settings settings;
    size_t width;
};

static ssize_t send_text(void *socket, const char *bytes, size_t size) {
    for (size_t sent = 0; sent < size; sent += PTOP_LARGEST_MESSAGE) {
        const struct ptop_text part = {bytes + sent, PTOP_MIN(size - sent, PTOP_LARGEST_MESSAGE)};
        if (!ptop_worker_send(*(const int *)socket, part, true))
            return 0;
    }
    return (ssize_t)size;
}

static bool dump_job(int socket, const void *argument, struct ptop_error *err) {
    const struct dump_order *order = argument;
    FILE *out = fopencookie(&socket, "w", (cookie_io_functions_t){.write = send_text});
    TRY(out || PTOP_NO_MEMORY(err));
    struct request request = {.settings = &order->settings,
                              .page = {.out = out, .width = order->width}};
    const bool ok = dump_command.run(&request, err);
    fclose(out);
    return ok;
}

bool dump_page_start(struct dump_page *dump, struct ptop_process_id target,
                     const struct settings *settings, int width, struct ptop_error *err) {
    TRY(ptop_process_still_runs(target) || REFUSE(err, "process %d has ended", target.pid));
    char pid[16];
    const char *operand = pid;
    snprintf(pid, sizeof pid, "%d", target.pid);
    struct dump_order order = {*settings, (size_t)PTOP_MAX(width - SHEET_MARGINS, NARROWEST)};
    order.settings.operands.at = &operand;
    order.settings.operands.len = 1;
    ptop_worker_finish(&dump->worker, ptop_now() + PTOP_NS_PER_S);
    dump->target = target;
    dump->text.len = 0;
    return ptop_worker_start(&dump->worker, dump_job, &order, -1, err);
}

bool dump_page_receive(struct dump_page *dump, struct ptop_error *err) {
    char part[PTOP_LARGEST_MESSAGE];
    for (size_t size; (size = ptop_worker_receive(&dump->worker, part)) != 0;)
        TRY(ptop_buffer_append(&dump->text, (struct ptop_text){part, size}, err));
    ptop_worker_reap(&dump->worker);
    return true;
}

/* Each group of threads follows an empty line, and its calls are indented. */
bool dump_page_fill(const struct dump_page *dump, struct sheet *sheet, struct ptop_error *err) {
    sheet_set_label_width(sheet, 0);
    if (ptop_worker_is_running(&dump->worker))
        return sheet_heading(sheet, "Reading the stacks…", err);
    struct ptop_text rest = ptop_buffer_text(&dump->text);
    struct ptop_buffer copy = {0};
    bool ok = true, is_heading = true;
    for (struct ptop_text line; ok && ptop_text_split(&rest, '\n', &line);
         is_heading = line.len == 0) {
        copy.len = 0;
        ok = line.len == 0 || (ptop_buffer_append(&copy, ptop_text_trim(line), err) &&
                               (is_heading ? sheet_heading(sheet, copy.at, err)
                                           : sheet_entry(sheet, "", err, "%s", copy.at)));
    }
    ptop_buffer_free(&copy);
    return ok;
}

void dump_page_free(struct dump_page *dump) {
    ptop_worker_finish(&dump->worker, ptop_now() + PTOP_NS_PER_S);
    ptop_buffer_free(&dump->text);
}
