/* importers/formats/profile_capture/reader.h: ProfileCapture 1.0, with all of its validation. Needs
 * libc only. */
#ifndef PTOP_IMPORTERS_FORMATS_PROFILE_CAPTURE_READER_H
#define PTOP_IMPORTERS_FORMATS_PROFILE_CAPTURE_READER_H

#include "importers/formats/json_document.h"

extern const struct ptop_json_format ptop_capture_format;

#endif
