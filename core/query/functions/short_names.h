/* core/query/functions/short_names.h: recognises a name that was shortened to fit a screen. */
#ifndef PTOP_CORE_QUERY_FUNCTIONS_SHORT_NAMES_H
#define PTOP_CORE_QUERY_FUNCTIONS_SHORT_NAMES_H

#include "core/base/text.h"

/* From the worst to the best. Template arguments and parameters may be missing in each. */
enum ptop_name_fit {
    PTOP_FIT_NONE,
    PTOP_FIT_SOME_WORDS, /* the function's own name, and some of the words before it */
    PTOP_FIT_LAST_WORDS, /* only leading namespaces are missing */
    PTOP_FIT_ALL_WORDS,
};

/* `shortened` may end in an ellipsis, or have one in place of any other part. */
enum ptop_name_fit ptop_name_fit(struct ptop_text shortened, struct ptop_text full);

#endif
