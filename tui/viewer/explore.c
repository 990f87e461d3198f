#include "tui/viewer/explore.h"

#include <signal.h>

#include "core/base/clock.h"
#include "tui/config/config.h"
#include "tui/state/pace.h"

static bool run(struct viewer *viewer, struct terminal *terminal, struct ptop_error *err) {
    struct pace pace = {.keyboard = fileno(terminal_stream(terminal))};
    TRY(viewer_draw(viewer, err));
    while (!viewer->is_done) {
        switch (terminal_wait(terminal, pace_alarm(&pace, &viewer->workspace))) {
        case TERMINAL_INPUT:
            TRY(viewer_read_input(viewer, err));
            pace_yield(&pace);
            break;
        case TERMINAL_WOKEN:
            TRY(pace_advance(&pace, viewer, err));
            continue;
        case TERMINAL_CHANGED:
            break;
        case TERMINAL_INTERRUPTED:
            viewer_interrupt(viewer);
            break;
        case TERMINAL_ENDED:
            return true;
        }
        TRY(viewer->is_done || viewer_draw(viewer, err));
    }
    return true;
}

bool explore(const struct ptop_capture *capture, const struct explore_options *options,
             struct ptop_error *err) {
    struct viewer *viewer = NULL;
    struct terminal *terminal;
    struct config config;
    bool ok = config_load(&config, err) &&
              config_apply_owner_rules(&config, capture->profile, err) &&
              (!options->baseline ||
               config_apply_owner_rules(&config, options->baseline->profile, err)) &&
              viewer_new(capture, options, &viewer, err) &&
              ptop_buffer_append(&viewer->workspace.marker_search,
                                 ptop_buffer_text(&capture->marker_search), err) &&
              terminal_open(&terminal, err);
    int ending_signal = 0;
    if (ok) {
        viewer_attach(viewer);
        config_apply(&config, viewer);
        viewer->waiting.clock_ms = ptop_clock_ms;
        viewer->workspace.settings.invocation = options->invocation;
        viewer->workspace.settings.terminal = terminal_stream(terminal);
        ok = run(viewer, terminal, err);
        ending_signal = terminal_close(terminal);
        config_print_problems(&config, stderr);
    }
    viewer_free(viewer);
    config_free(&config);
    /* A shell tells an interrupted command from a finished one by how it died. */
    if (ending_signal)
        raise(ending_signal);
    return ok;
}
