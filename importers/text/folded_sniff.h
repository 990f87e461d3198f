/* importers/text/folded_sniff.h: tells folded stacks from other text whose lines end in numbers. */
#ifndef PTOP_IMPORTERS_TEXT_FOLDED_SNIFF_H
#define PTOP_IMPORTERS_TEXT_FOLDED_SNIFF_H

#include "importers/import.h"

enum ptop_match ptop_sniff_folded(struct ptop_text head);
enum ptop_match ptop_sniff_differential(struct ptop_text head);

#endif
