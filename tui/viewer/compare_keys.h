/* tui/viewer/compare_keys.h: the keys that change how two captures are compared. */
#ifndef PTOP_TUI_VIEWER_COMPARE_KEYS_H
#define PTOP_TUI_VIEWER_COMPARE_KEYS_H

#include "tui/views/view.h"

/* With one capture, says what such a key needs. */
enum reaction compare_keys_act(struct workspace *workspace, enum action_id action,
                               struct ptop_error *err);

#endif
