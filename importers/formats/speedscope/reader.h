/* importers/formats/speedscope/reader.h: speedscope's own JSON, sampled or evented. */
#ifndef PTOP_IMPORTERS_FORMATS_SPEEDSCOPE_READER_H
#define PTOP_IMPORTERS_FORMATS_SPEEDSCOPE_READER_H

#include "importers/formats/json_document.h"

extern const struct ptop_json_format ptop_speedscope_format;

#endif
