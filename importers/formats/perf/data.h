/* importers/formats/perf/data.h: the perf.data that perf record writes, to a file or to a pipe. */
#ifndef PTOP_IMPORTERS_FORMATS_PERF_DATA_H
#define PTOP_IMPORTERS_FORMATS_PERF_DATA_H

#include "importers/formats/import.h"

extern const struct ptop_importer ptop_perf_data_importer;

#endif
