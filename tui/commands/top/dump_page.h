/* tui/commands/top/dump_page.h: what ptop dump prints, taken by a worker and shown in a sheet.
 * A zeroed one is empty. */
#ifndef PTOP_TUI_COMMANDS_TOP_DUMP_PAGE_H
#define PTOP_TUI_COMMANDS_TOP_DUMP_PAGE_H

#include "record/top/process_table.h"
#include "record/top/worker.h"
#include "tui/cli/options.h"
#include "tui/widgets/sheet.h"

struct dump_page {
    struct ptop_process_id target;
    struct ptop_worker worker; /* it holds the failure, if there is one */
    struct ptop_buffer text;
};

/* `width` is that of the sheet. A dump that is still being taken is given up. */
bool dump_page_start(struct dump_page *dump, struct ptop_process_id target,
                     const struct settings *settings, int width, struct ptop_error *err);
/* Takes what the worker has sent, without waiting. The text is whole once that no longer runs. */
bool dump_page_receive(struct dump_page *dump, struct ptop_error *err);
bool dump_page_fill(const struct dump_page *dump, struct sheet *sheet, struct ptop_error *err);
void dump_page_free(struct dump_page *dump);

#endif
