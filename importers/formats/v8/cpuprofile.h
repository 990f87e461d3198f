/* importers/formats/v8/cpuprofile.h: V8's .cpuprofile, flat or nested, and its .heapprofile. */
#ifndef PTOP_IMPORTERS_FORMATS_V8_CPUPROFILE_H
#define PTOP_IMPORTERS_FORMATS_V8_CPUPROFILE_H

#include "importers/formats/json_document.h"

extern const struct ptop_json_format ptop_cpuprofile_format;

#endif
