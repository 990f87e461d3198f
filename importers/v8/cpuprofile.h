/* importers/v8/cpuprofile.h: V8's .cpuprofile, flat or nested, and its .heapprofile. */
#ifndef PTOP_IMPORTERS_V8_CPUPROFILE_H
#define PTOP_IMPORTERS_V8_CPUPROFILE_H

#include "importers/json/document.h"

extern const struct ptop_json_format ptop_cpuprofile_format;

#endif
