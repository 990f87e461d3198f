/* tui/cli/allocator.h: the one place that tunes malloc. */
#ifndef PTOP_TUI_CLI_ALLOCATOR_H
#define PTOP_TUI_CLI_ALLOCATOR_H

/* At the start, before any other thread. From then on, the hints of the readers are followed. */
void allocator_prepare(void);

void allocator_tune_for_recording(void);

/* Gives free memory back to the system. */
void allocator_trim(void);

#endif
