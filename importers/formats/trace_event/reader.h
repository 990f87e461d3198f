/* importers/formats/trace_event/reader.h: trace events, as an array or an object; DevTools
 * recordings too. */
#ifndef PTOP_IMPORTERS_FORMATS_TRACE_EVENT_READER_H
#define PTOP_IMPORTERS_FORMATS_TRACE_EVENT_READER_H

#include "importers/formats/json_document.h"

extern const struct ptop_json_format ptop_trace_format;

#endif
