/* record/target/library/events.h: writing the events that are longer than a word. */
#ifndef PTOP_RECORD_TARGET_LIBRARY_EVENTS_H
#define PTOP_RECORD_TARGET_LIBRARY_EVENTS_H

#include "record/target/library/stream.h"

void write_frame_edge(enum ptop_frame_edge edge, uint64_t frame_id);
void write_phase_owner(ptop_owner owner);
void write_skip(ptop_owner owner, ptop_id phase, const char *reason);
void write_gpu_zone(ptop_id name, uint32_t depth, int64_t start, int64_t end);
void write_gpu_loss(enum ptop_gpu_loss loss, uint32_t zones);

#endif
