/* tui/terminal/input.h: the terminal's bytes as named keys and mouse events. */
#ifndef PTOP_TUI_TERMINAL_INPUT_H
#define PTOP_TUI_TERMINAL_INPUT_H

#include "core/base/text.h"

enum input_kind {
    INPUT_UNKNOWN,
    INPUT_KEY,
    INPUT_CLICK,
    INPUT_RELEASE,
    INPUT_WHEEL_UP,
    INPUT_WHEEL_DOWN
};

struct user_input {
    enum input_kind kind;
    char key[16];  /* as the action table spells it */
    char typed[8]; /* the character, in UTF-8; "" for a key that is not one */
    int x, y;      /* of the mouse */
};

/* Puts the current curses screen in the modes that input_read needs. */
void input_start(void);

/* Whether some key comes by this name. */
bool input_can_give(struct ptop_text key);

/* Never waits. False when nothing has come. */
bool input_read(struct user_input *out);

#endif
