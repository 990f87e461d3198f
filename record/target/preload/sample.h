/* record/target/preload/sample.h: what a tick does. It only copies; the collector unwinds. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_SAMPLE_H
#define PTOP_RECORD_TARGET_PRELOAD_SAMPLE_H

#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

#include "record/target/protocol.h"

/* Call from the handler, with every signal blocked. False when the signal is not a tick. */
bool sample_on_signal(const siginfo_t *info, const ucontext_t *context);
/* As record/target/preload/host.h describes it. */
bool sample_send_with_stack(const struct ptop_record *head, size_t bytes,
                            const uint64_t registers[PTOP_REGISTER_COUNT]);

#endif
