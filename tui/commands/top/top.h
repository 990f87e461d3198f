/* tui/commands/top/top.h: the state of ptop top, which its keys change and its screen shows.
 * It draws on the current curses screen, and knows nothing of how that was opened. */
#ifndef PTOP_TUI_COMMANDS_TOP_TOP_H
#define PTOP_TUI_COMMANDS_TOP_TOP_H

#include "record/top/machine_load.h"
#include "record/top/probes.h"
#include "record/top/process_list.h"
#include "tui/commands/top/dump_page.h"
#include "tui/commands/top/live_view.h"
#include "tui/state/notice.h"
#include "tui/widgets/buttons.h"
#include "tui/widgets/line_edit.h"
#include "tui/widgets/sheet.h"

/* What has the keyboard. The last two are pages, which cover the list. */
enum top_mode { TOP_LIST, TOP_SEARCH, TOP_FILTER, TOP_SORT_MENU, TOP_HELP, TOP_DUMP };

struct top {
    struct ptop_machine_load load;
    struct ptop_process_table table;
    struct ptop_probes probes;
    struct ptop_process_query query;
    struct ptop_process_listing listed;
    /* The process that the cursor stays on. Its pid is 0 until the user has moved the cursor. */
    struct ptop_process_id followed;
    struct live_view live;
    struct dump_page dump;

    struct theme theme;
    struct keymap keymap;
    enum top_mode mode;
    struct list list, menu;
    struct line_edit search, filter;
    struct sheet page;
    struct notice notice;
    struct canvas titles; /* of the columns */
    struct buttons buttons;
    int command_shift; /* columns that are scrolled off to the left */
    bool shows_folders, is_paused;
    bool wants_live_view, is_done; /* for the caller to act on */
};

/* Reads /proc, and tends the probes. */
bool top_update(struct top *top, struct ptop_error *err);
/* After a change to the table or the query. */
bool top_arrange(struct top *top, struct ptop_error *err);
/* Takes in a dump that is on its way. */
bool top_receive_dump(struct top *top, struct ptop_error *err);
/* NULL when the list is empty. */
struct ptop_live_process *top_selected(const struct top *top);
void top_say(struct top *top, enum tone tone, const char *format, ...) PTOP_PRINTF(3, 4);
/* Shows the failure with its hint. */
void top_report(struct top *top, const struct ptop_error *failure);
void top_free(struct top *top);

/* These fail only for want of memory. */
bool top_draw(struct top *top, struct ptop_error *err);
bool top_handle(struct top *top, const struct user_input *input, struct ptop_error *err);

#endif
