/* record/target/preload/launch.h: starting the collector under a bare LD_PRELOAD, where the program
 * can neither wait for it, nor get its signals, nor share a pipe with it. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_LAUNCH_H
#define PTOP_RECORD_TARGET_PRELOAD_LAUNCH_H

#include <stddef.h>

#include "record/target/protocol.h"

/* On failure the reason has been written to standard error. */
bool launch_collector(char address[PTOP_ADDRESS_BYTES]);

/* Writes a line to standard error, without the SIGPIPE that a closed one would raise. */
void launch_complain(const char *text, size_t bytes);

#endif
