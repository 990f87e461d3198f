/* tui/viewer/query_keys.h: the keys that change the query or seek in its result, in any view. */
#ifndef PTOP_TUI_VIEWER_QUERY_KEYS_H
#define PTOP_TUI_VIEWER_QUERY_KEYS_H

#include "tui/views/view.h"

enum reaction query_keys_act(struct workspace *workspace, enum action_id action,
                             struct ptop_error *err);

#endif
