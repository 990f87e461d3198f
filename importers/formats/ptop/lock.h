/* importers/formats/ptop/lock.h: a recorder holds a flock on its file until it has written the end.
 */
#ifndef PTOP_IMPORTERS_FORMATS_PTOP_LOCK_H
#define PTOP_IMPORTERS_FORMATS_PTOP_LOCK_H

#include "importers/io/load_progress.h"

enum { PTOP_RECORDER_WAIT_MS = 10000 };

bool ptop_is_locked(int descriptor);

/* If the descriptor is of a .ptop file whose recorder outlives the recorded program, as it does
 * after a crash, waits for it to finish. Says whether it still holds the file after that. Reads
 * without moving the descriptor, and fails only by being cancelled. */
bool ptop_await_recorder(int descriptor, unsigned wait_ms, struct ptop_load_progress progress,
                         bool *is_being_recorded, struct ptop_error *err);

enum ptop_writer_sign {
    PTOP_NO_WRITER,
    PTOP_OPEN_FOR_WRITING, /* as by tee or a shell's >; the kernel tells only the file's owner */
    PTOP_LOCKED,
};

/* For a regular file that is open for reading only. */
enum ptop_writer_sign ptop_writer_sign_of(int descriptor);
/* Whether it is a .ptop file without its end, or an empty one, that is being written. */
bool ptop_is_growing(int descriptor);

#endif
