/* ptop top: its terminal, and its loop. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "tui/cli/command.h"
#include "tui/commands/record/session.h"
#include "tui/commands/top/top.h"
#include "tui/config/config.h"
#include "tui/remote/client.h"
#include "tui/terminal/terminal.h"

enum {
    INTERVAL = PTOP_NS_PER_S,
    FIRST_INTERVAL = 300 * PTOP_NS_PER_MS, /* a process's CPU share needs two readings */
    PROBE_LIFETIME_S = 600,
};

/* Keys that follow one that opens a process are left for the viewer. */
static bool read_input(struct top *top, struct ptop_error *err) {
    for (struct user_input input; !top->is_done && !top->wants_live_view && input_read(&input);)
        TRY(top_handle(top, &input, err));
    if (!top->wants_live_view)
        return true;
    const struct ptop_live_process *process = top_selected(top);
    struct ptop_error failure;
    top_say(top, TONE_PLAIN, "attaching to process %d", process->id.pid);
    TRY(top_draw(top, err));
    top->notice.text[0] = '\0';
    /* The recording needs the locked memory that they hold. */
    ptop_probes_stop(&top->probes);
    top->wants_live_view = live_view_attach(&top->live, process, &failure);
    if (!top->wants_live_view)
        top_report(top, &failure);
    return true;
}

static bool interrupt(struct top *top, struct ptop_error *err) {
    top->is_done = top->mode != TOP_SEARCH && top->mode != TOP_FILTER;
    return top->is_done ||
           top_handle(top, &(struct user_input){.kind = INPUT_KEY, .key = "Ctrl-C"}, err);
}

/* Until the user quits, or a process is ready to be shown. */
static bool run_list(struct top *top, struct terminal *terminal, struct ptop_error *err) {
    int64_t due = 0;
    while (!top->is_done && !top->wants_live_view) {
        if (!top->is_paused && ptop_now() >= due) {
            due = ptop_now() + (top->table.updated_at ? INTERVAL : FIRST_INTERVAL);
            ptop_worker_reap(&top->live.recorder);
            TRY(top_update(top, err));
        }
        TRY(top_receive_dump(top, err) && top_draw(top, err));
        const int news = ptop_worker_is_running(&top->dump.worker) ? top->dump.worker.socket : -1;
        const int wait_ms = (int)(PTOP_MAX(0, due - ptop_now()) / PTOP_NS_PER_MS) + 1;
        switch (terminal_wait(terminal, (struct alarm){news, top->is_paused ? -1 : wait_ms})) {
        case TERMINAL_INPUT:
            TRY(read_input(top, err));
            break;
        case TERMINAL_INTERRUPTED:
            TRY(interrupt(top, err));
            break;
        case TERMINAL_ENDED:
            top->is_done = true;
            break;
        case TERMINAL_WOKEN:
        case TERMINAL_CHANGED:
            break;
        }
    }
    return true;
}

static void show_process(struct top *top) {
    struct ptop_error failure;
    const char *keys = top->keymap.keys[ACT_TOP_WRITE];
    top->wants_live_view = false;
    if (!live_view_show(&top->live, &failure))
        top_report(top, &failure);
    else if (*keys)
        top_say(top, TONE_PLAIN, "%.*s writes what was seen of process %d to a file",
                (int)strcspn(keys, " "), keys, top->live.pid);
}

/* The viewer opens the terminal for itself. */
static bool take_turns(struct top *top, const struct config *config, int *ending_signal,
                       struct ptop_error *err) {
    while (!top->is_done) {
        struct terminal *terminal;
        TRY(terminal_open(&terminal, err));
        theme_start(&top->theme);
        styles_apply(&config->styles, &top->theme);
        input_start();
        const bool ok = run_list(top, terminal, err);
        *ending_signal = terminal_close(terminal);
        TRY(ok);
        if (top->wants_live_view)
            show_process(top);
    }
    return true;
}

static bool run(struct request *request, struct ptop_error *err) {
    const struct settings *settings = request->settings;
    if (!isatty(STDOUT_FILENO))
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a terminal",
                         "In a script, use ptop record -p PID --duration SECONDS.",
                         "top has no screen, since standard output is not a terminal");
    if (settings->host)
        return client_run(&top_command, request, err);
    if (!ptop_proc_is_ours())
        return PTOP_FAIL(err, PTOP_E_READ, "a /proc of this pid namespace",
                         "Mount a new /proc, for example with unshare --mount-proc.",
                         "/proc belongs to another pid namespace");
    struct top *top;
    struct config config;
    int ending_signal = 0;
    TRY(PTOP_NEW(top, 1, err));
    occupy_standard_descriptors();
    signal(SIGCHLD, SIG_DFL); /* while it is ignored, no child leaves a status */
    top->live.settings = settings;
    top->query.order = PTOP_BY_CPU;
    ptop_probes_init(&top->probes, (struct ptop_probe_options){
                                       .symbol_directories = settings->symbol_directories.at,
                                       .symbol_directory_count = settings->symbol_directories.len,
                                       .lifetime = PROBE_LIFETIME_S * (int64_t)PTOP_NS_PER_S});
    bool ok = config_load(&config, err);
    top->keymap = bindings_keymap(&config.bindings);
    ok = ok && take_turns(top, &config, &ending_signal, err);
    config_print_problems(&config, stderr);
    top_free(top);
    free(top);
    config_free(&config);
    if (ending_signal)
        raise(ending_signal);
    return ok;
}

const struct command top_command = {
    .name = "top",
    .operands = "",
    .summary = "List the running processes, with each one's busiest function",
    .description =
        "Lists the running processes. For each busy process it shows the function in which it is "
        "spending its time right now. Press Enter to watch a process live, or ? to list the keys. "
        "On a terminal, ptop without arguments does the same. See ptop-top(1).",
    .examples = {{"List the processes of this machine", "ptop top"},
                 {"List those of a server, through ssh", "ptop top --host me@server"}},
    .options =
        OPTION_BIT(OPTION_HOST) | OPTION_BIT(OPTION_SOURCE_DIR) | OPTION_BIT(OPTION_MEMORY_LIMIT),
    .run = run,
};
