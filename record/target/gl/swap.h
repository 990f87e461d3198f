/* record/target/gl/swap.h: tells the collector of each buffer swap. */
#ifndef PTOP_RECORD_TARGET_GL_SWAP_H
#define PTOP_RECORD_TARGET_GL_SWAP_H

#include <stdint.h>

/* The longest form, eglSwapBuffersWithDamageKHR. It serves for all, since arguments and
 * a result that a form lacks are only registers that nobody reads. */
#define SWAP_PARAMETERS void *display, uintptr_t surface, const void *damage, int32_t count
#define SWAP_ARGUMENTS display, surface, damage, count
typedef unsigned swap_function(SWAP_PARAMETERS);

unsigned swap_and_report(SWAP_PARAMETERS, swap_function *swap);

#endif
