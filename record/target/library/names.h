/* record/target/library/names.h: the process's names. Any thread may call; a name's text never
 * moves. */
#ifndef PTOP_RECORD_TARGET_LIBRARY_NAMES_H
#define PTOP_RECORD_TARGET_LIBRARY_NAMES_H

#include "core/base/text.h"
#include "record/include/ptop.h"

/* Empty for an id that was never given out. */
struct ptop_text names_text(ptop_id id);

/* At most PTOP_MOST_TEXT_BYTES of it, cut between characters. NULL is empty. */
struct ptop_text text_within_bounds(const char *text);

#endif
