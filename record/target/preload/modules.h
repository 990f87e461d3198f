/* record/target/preload/modules.h: telling the collector what is loaded, while it still is. dlopen
 * is not wrapped, because what it finds depends on its caller's address. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_MODULES_H
#define PTOP_RECORD_TARGET_PRELOAD_MODULES_H

#include <stdbool.h>
#include <stdint.h>

/* Takes the loader's lock, so never in a signal handler. */
void modules_send(void);
/* For the exit: most processes load nothing after their start. */
void modules_send_if_changed(void);
/* In a forked child. */
void modules_inherit(bool parent_had_threads, uint32_t parent_image);

/* As in record/target/protocol.h. */
int64_t modules_period(void);
/* Counts the finished calls of dlclose. */
const _Atomic uint32_t *modules_epoch(void);
/* Whether one of those listed so far holds a Go runtime. */
bool modules_include_go(void);
/* See ptop_names_library. */
bool modules_program_uses_libc(void);

#endif
