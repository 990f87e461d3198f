/* importers/formats/unknown_format.h: what to call an input that is in no format that ptop reads.
 */
#ifndef PTOP_IMPORTERS_FORMATS_UNKNOWN_FORMAT_H
#define PTOP_IMPORTERS_FORMATS_UNKNOWN_FORMAT_H

#include "core/base/text.h"

/* A literal that ends the sentence "the input is". */
const char *ptop_describe_unknown_format(struct ptop_text head);
/* The same for another profiler's text, which could pass for folded stacks. Else NULL. */
const char *ptop_describe_lookalike(struct ptop_text head);

#endif
