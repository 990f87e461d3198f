/* importers/formats/v8/call_frame.h: how V8 names a function. */
#ifndef PTOP_IMPORTERS_FORMATS_V8_CALL_FRAME_H
#define PTOP_IMPORTERS_FORMATS_V8_CALL_FRAME_H

#include "core/model/profile.h"
#include "importers/encoding/json/scanner.h"

struct v8_call_frame {
    bool has_name;
    ptop_string_id name, url;
    uint32_t line, column; /* from 1 */
};

/* Reads a member of a node that describes its function; skips any other. */
bool v8_call_frame_read(struct v8_call_frame *frame, struct ptop_profile *profile,
                        struct ptop_json *json, struct ptop_text key);
/* "(root)" has no location. */
bool v8_call_frame_locate(const struct v8_call_frame *frame, struct ptop_profile *profile,
                          ptop_location_id *out, struct ptop_error *err);

#endif
