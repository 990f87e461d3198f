/* record/collector/samplers/commands.h: the command line of a process, read from outside. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_COMMANDS_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_COMMANDS_H

#include "record/collector/samplers/sampler.h"

/* Emits what /proc shows now; for a process that has ended, only the parent, which may be 0. */
bool ptop_emit_command(struct ptop_round *round, int32_t pid, int32_t parent,
                       struct ptop_error *err);

#endif
