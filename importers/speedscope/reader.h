/* importers/speedscope/reader.h: speedscope's own JSON, sampled or evented. */
#ifndef PTOP_IMPORTERS_SPEEDSCOPE_READER_H
#define PTOP_IMPORTERS_SPEEDSCOPE_READER_H

#include "importers/json/document.h"

extern const struct ptop_json_format ptop_speedscope_format;

#endif
