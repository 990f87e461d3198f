/* tui/cli/allocator.h: the one place that tunes malloc. */
#ifndef PTOP_TUI_CLI_ALLOCATOR_H
#define PTOP_TUI_CLI_ALLOCATOR_H

#include "importers/io/memory_hints.h"

/* The handler for the hints of the readers. */
void allocator_follow_hint(enum ptop_memory_hint hint);

void allocator_tune_for_recording(void);

#endif
