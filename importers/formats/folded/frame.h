/* importers/formats/folded/frame.h: what profilers append to a function's name in folded stacks. */
#ifndef PTOP_IMPORTERS_FORMATS_FOLDED_FRAME_H
#define PTOP_IMPORTERS_FORMATS_FOLDED_FRAME_H

#include "importers/symbols/origin.h"

/* Borrows from the text. A part that is missing is empty or 0. */
struct ptop_folded_frame {
    struct ptop_text name, file;
    uint32_t line;
    enum ptop_origin origin;
    bool is_inlined;
};

struct ptop_folded_frame ptop_parse_folded_frame(struct ptop_text text);

#endif
