/* importers/formats/folded/reader.h: folded stacks, one "root;...;leaf count" a line. */
#ifndef PTOP_IMPORTERS_FORMATS_FOLDED_READER_H
#define PTOP_IMPORTERS_FORMATS_FOLDED_READER_H

#include "importers/formats/import.h"

/* A comment that tells stacks without callers from other text. */
#define PTOP_FOLDED_HEADING "# folded stacks"

extern const struct ptop_importer ptop_folded_importer;
/* With two counts a line: before and after. */
extern const struct ptop_importer ptop_differential_importer;

#endif
