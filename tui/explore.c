#include "tui/explore.h"

#include <signal.h>

#include "tui/screen/terminal.h"
#include "tui/screen/viewer.h"

static bool run(struct viewer *viewer, struct terminal *terminal, struct ptop_error *err) {
    while (!viewer->is_done) {
        TRY(viewer_draw(viewer, err));
        switch (terminal_wait(terminal)) {
        case TERMINAL_INPUT:
            TRY(viewer_read_input(viewer, err));
            break;
        case TERMINAL_CHANGED:
            break;
        case TERMINAL_INTERRUPTED:
            viewer_interrupt(viewer);
            break;
        case TERMINAL_ENDED:
            return true;
        }
    }
    return true;
}

bool explore(const struct ptop_capture *capture, const struct explore_options *options,
             struct ptop_error *err) {
    struct viewer *viewer;
    TRY(viewer_new(capture, options, &viewer, err));
    struct terminal *terminal;
    bool ok = terminal_open(&terminal, err);
    int ending_signal = 0;
    if (ok) {
        viewer_attach(viewer);
        ok = run(viewer, terminal, err);
        ending_signal = terminal_close(terminal);
    }
    viewer_free(viewer);
    /* A shell tells an interrupted command from a finished one by how it died. */
    if (ending_signal)
        raise(ending_signal);
    return ok;
}
