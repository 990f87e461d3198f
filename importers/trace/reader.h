/* importers/trace/reader.h: trace events, as an array or an object; DevTools recordings too. */
#ifndef PTOP_IMPORTERS_TRACE_READER_H
#define PTOP_IMPORTERS_TRACE_READER_H

#include "importers/json/document.h"

extern const struct ptop_json_format ptop_trace_format;

#endif
