/* record/library/events.h: writing the events that are longer than a word. */
#ifndef PTOP_RECORD_LIBRARY_EVENTS_H
#define PTOP_RECORD_LIBRARY_EVENTS_H

#include "record/library/stream.h"

void write_frame_edge(enum ptop_frame_edge edge, uint64_t frame_id);
void write_phase_owner(ptop_owner owner);
void write_skip(ptop_owner owner, ptop_id phase, const char *reason);

#endif
