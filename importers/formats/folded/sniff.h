/* importers/formats/folded/sniff.h: tells folded stacks from other text whose lines end in numbers.
 */
#ifndef PTOP_IMPORTERS_FORMATS_FOLDED_SNIFF_H
#define PTOP_IMPORTERS_FORMATS_FOLDED_SNIFF_H

#include "importers/formats/import.h"

enum ptop_match ptop_sniff_folded(struct ptop_text head);
enum ptop_match ptop_sniff_differential(struct ptop_text head);

#endif
