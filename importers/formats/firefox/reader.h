/* importers/formats/firefox/reader.h: the Firefox Profiler's files: Gecko, processed, and JSLB. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_READER_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_READER_H

#include "importers/formats/json_document.h"

/* Gecko and processed files share their top-level keys, so one reader takes both. */
extern const struct ptop_json_format ptop_firefox_format;
extern const struct ptop_importer ptop_jslb_importer;

#endif
