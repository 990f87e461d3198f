/* importers/formats/jfr/reader.h: the files of Java Flight Recorder and async-profiler. */
#ifndef PTOP_IMPORTERS_FORMATS_JFR_READER_H
#define PTOP_IMPORTERS_FORMATS_JFR_READER_H

#include "importers/formats/import.h"

extern const struct ptop_importer ptop_jfr_importer;

#endif
