/* record/target/gl/records.h: what libptop-gl.so sends to the collector. */
#ifndef PTOP_RECORD_TARGET_GL_RECORDS_H
#define PTOP_RECORD_TARGET_GL_RECORDS_H

#include "record/target/protocol.h"

struct ptop_swap_record {
    struct ptop_record record;
    int64_t time;          /* CLOCK_MONOTONIC, when the swap returned */
    uint64_t surface;      /* the GLXDrawable or EGLSurface */
    uint64_t follows_loss; /* not 0 if the thread's previous swap found its ring full */
};

#endif
