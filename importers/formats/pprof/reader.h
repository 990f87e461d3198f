/* importers/formats/pprof/reader.h: pprof's protobuf profiles. */
#ifndef PTOP_IMPORTERS_FORMATS_PPROF_READER_H
#define PTOP_IMPORTERS_FORMATS_PPROF_READER_H

#include "importers/formats/import.h"

extern const struct ptop_importer ptop_pprof_importer;

#endif
