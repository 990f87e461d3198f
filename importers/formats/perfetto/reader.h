/* importers/formats/perfetto/reader.h: Perfetto's protobuf traces, read one packet at a time. */
#ifndef PTOP_IMPORTERS_FORMATS_PERFETTO_READER_H
#define PTOP_IMPORTERS_FORMATS_PERFETTO_READER_H

#include "importers/formats/import.h"

extern const struct ptop_importer ptop_perfetto_importer;

#endif
