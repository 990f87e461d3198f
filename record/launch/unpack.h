/* record/launch/unpack.h: puts the libraries that the portable ptop carries into files.
 *
 * LD_PRELOAD needs paths. The files stay after the recording, because a process that outlives it
 * still has them in LD_PRELOAD. They go only where no other user can replace them. */
#ifndef PTOP_RECORD_LAUNCH_UNPACK_H
#define PTOP_RECORD_LAUNCH_UNPACK_H

#include <limits.h>

#include "core/base/error.h"

/* Sets `folder` to where the libraries are now. Its path is one that LD_PRELOAD can hold. */
bool ptop_unpack_libraries(char folder[static PATH_MAX], struct ptop_error *err);

#endif
