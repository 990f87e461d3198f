/* importers/capture/writer.h: a profile's phase log as ProfileCapture 1.0. Needs libc only. */
#ifndef PTOP_IMPORTERS_CAPTURE_WRITER_H
#define PTOP_IMPORTERS_CAPTURE_WRITER_H

#include "core/profile.h"

bool ptop_capture_write(const struct ptop_profile *profile, struct ptop_buffer *out,
                        struct ptop_error *err);

#endif
