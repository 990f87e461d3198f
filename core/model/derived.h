/* core/model/derived.h: what queries have worked out about a profile. It is no part of the capture,
 * and is never written. core/query/prepare.h fills it; each table covers the rows that the profile
 * had then. */
#ifndef PTOP_CORE_MODEL_DERIVED_H
#define PTOP_CORE_MODEL_DERIVED_H

#include "core/base/array.h"
#include "core/model/ids.h"

enum ptop_grouping {
    PTOP_GROUP_BY_FUNCTION,
    PTOP_GROUP_BY_FILE,
    PTOP_GROUP_BY_LIBRARY,
    PTOP_GROUP_BY_PACKAGE,
    PTOP_GROUPING_COUNT,
};

enum ptop_owner {
    PTOP_PROBABLY_OWN, /* until one of its locations turns out to be in a system library */
    PTOP_OWN_CODE,
    PTOP_LIBRARY_CODE,
};

/* The user's word on where the program's own code ends. */
struct ptop_owner_rule {
    char *term; /* owned; as in a search */
    enum ptop_owner owner;
};

struct ptop_derived {
    PTOP_ARRAY(struct ptop_owner_rule) owner_rules; /* the last that matches counts */
    PTOP_ARRAY(uint8_t) owners;                     /* by function: an enum ptop_owner */
    uint32_t classified_locations;

    PTOP_ARRAY(ptop_function_id) groups[PTOP_GROUPING_COUNT]; /* by function */

    char *split;                        /* owned; the value of --split-by that the roots are for */
    PTOP_ARRAY(ptop_function_id) roots; /* by thread, or by set of labels */
};

#endif
