/* importers/encoding/json/payload.h: reading the JSON of marker payloads. Needs libc only. */
#ifndef PTOP_IMPORTERS_ENCODING_JSON_PAYLOAD_H
#define PTOP_IMPORTERS_ENCODING_JSON_PAYLOAD_H

#include "core/model/markers.h"

/* For a profile's parse_payload. A .ptop file's payloads are not checked while it loads, so a
 * broken one gives the members before its fault, and only lack of memory is a failure. */
ptop_payload_parser ptop_payload_parse;

#endif
