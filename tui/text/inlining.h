/* tui/text/inlining.h: how a row says that its calls were inlined. */
#ifndef PTOP_TUI_TEXT_INLINING_H
#define PTOP_TUI_TEXT_INLINING_H

#include "core/calls/calls.h"

/* To follow a name; "" if none of its calls were inlined. */
static inline const char *inlining_mark(enum ptop_inlining inlining) {
    return inlining == PTOP_INLINED          ? " [inl]"
           : inlining == PTOP_PARTLY_INLINED ? " [some inl]"
                                             : "";
}

/* The same in words. */
static inline const char *inlining_phrase(enum ptop_inlining inlining) {
    return inlining == PTOP_INLINED          ? "inlined"
           : inlining == PTOP_PARTLY_INLINED ? "partly inlined"
                                             : "";
}

#endif
