/* importers/formats/profile_capture/writer.h: a profile's phase log as ProfileCapture 1.0. Needs
 * libc only. */
#ifndef PTOP_IMPORTERS_FORMATS_PROFILE_CAPTURE_WRITER_H
#define PTOP_IMPORTERS_FORMATS_PROFILE_CAPTURE_WRITER_H

#include "core/model/profile.h"

bool ptop_capture_write(const struct ptop_profile *profile, struct ptop_buffer *out,
                        struct ptop_error *err);

#endif
