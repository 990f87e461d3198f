/* tui/state/notice.h: the message that the viewer shows above its footer. */
#ifndef PTOP_TUI_STATE_NOTICE_H
#define PTOP_TUI_STATE_NOTICE_H

#include "core/base/error.h"

enum tone { TONE_PLAIN, TONE_WARNING, TONE_ERROR };

/* Shown until the next key. */
struct notice {
    char text[1024];
    enum tone tone;
};

/* Fails with a message for the user, about a key that cannot do its work here. */
#define REFUSE(err, ...) PTOP_FAIL(err, PTOP_E_QUERY, "", "", __VA_ARGS__)

#endif
