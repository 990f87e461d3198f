/* importers/formats/perf/script.h: the text that perf script prints, and simpleperf's similar
 * output. */
#ifndef PTOP_IMPORTERS_FORMATS_PERF_SCRIPT_H
#define PTOP_IMPORTERS_FORMATS_PERF_SCRIPT_H

#include "importers/formats/import.h"

extern const struct ptop_importer ptop_perf_script_importer;

#endif
