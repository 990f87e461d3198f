/* importers/encoding/json/pattern.h: a fast path for a list of objects that differ only in their
 * integers. One object is parsed with every check and becomes a pattern. Later objects that repeat
 * its other bytes need no parsing. Needs libc only. */
#ifndef PTOP_IMPORTERS_ENCODING_JSON_PATTERN_H
#define PTOP_IMPORTERS_ENCODING_JSON_PATTERN_H

#include "importers/encoding/json/scanner.h"

enum { PTOP_PATTERN_BYTES = 512, PTOP_PATTERN_HOLES = 8 };

struct ptop_json_pattern {
    char text[PTOP_PATTERN_BYTES + 1];
    uint32_t len, lines, hole_count;
    struct ptop_json_hole {
        uint32_t start, end;
        char key[PTOP_JSON_SHORT_KEY + 1];
    } holes[PTOP_PATTERN_HOLES];
};

/* Each number among the members of the object becomes a hole. False when it is too large. */
bool ptop_json_pattern_make(struct ptop_text object, struct ptop_json_pattern *out);

/* Takes the next value if it is the pattern with an integer from 0 to 10^15-1 in each hole. It is
 * allowed to decline any value. */
bool ptop_json_take_pattern(struct ptop_json *json, const struct ptop_json_pattern *pattern,
                            uint64_t integers[PTOP_PATTERN_HOLES]);

#endif
