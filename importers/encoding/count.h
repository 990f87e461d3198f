/* importers/encoding/count.h: the number at the end of a line of folded stacks. */
#ifndef PTOP_IMPORTERS_ENCODING_COUNT_H
#define PTOP_IMPORTERS_ENCODING_COUNT_H

#include "core/base/text.h"

struct ptop_count {
    double value;
    /* A comma is read as a decimal point. In "1,250" it could also separate thousands. */
    enum { PTOP_NO_COMMA, PTOP_DECIMAL_COMMA, PTOP_DOUBTFUL_COMMA } comma;
};

/* Takes the count off the line. False, with the line unchanged, if its last word is no number. */
bool ptop_take_count(struct ptop_text *line, struct ptop_count *out);

#endif
