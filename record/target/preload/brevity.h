/* record/target/preload/brevity.h: guessing whether this image will end before its first sample, as
 * most images of a shell script do. A perf event would be a tenth of their cost.
 *
 * An image is taken to be like the last of its kind: the last run of the same program, or the last
 * forked child of the same parent. After a wrong guess, the kernel's tick takes the first sample.
 */
#ifndef PTOP_RECORD_TARGET_PRELOAD_BREVITY_H
#define PTOP_RECORD_TARGET_PRELOAD_BREVITY_H

#include <stdbool.h>
#include <stdint.h>

/* At the start of an image. `parent_image` is 0 after an exec. */
void brevity_begin(uint32_t parent_image);
bool brevity_is_expected(void);
/* At an exit or an exec. Safe in a child of vfork. */
void brevity_end(void);

#endif
