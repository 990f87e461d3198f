/* importers/firefox/firefox.h: the Firefox Profiler's files: Gecko, processed, and JSLB. */
#ifndef PTOP_IMPORTERS_FIREFOX_FIREFOX_H
#define PTOP_IMPORTERS_FIREFOX_FIREFOX_H

#include "importers/json/document.h"

/* Gecko and processed files share their top-level keys, so one reader takes both. */
extern const struct ptop_json_format ptop_firefox_format;
extern const struct ptop_importer ptop_jslb_importer;

#endif
