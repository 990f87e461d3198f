/* core/model/strings.h: every distinct text of a capture, stored once.
 * Stored text ends in a NUL, holds no other NUL, and never moves. It may hold control characters
 * and bytes that are not UTF-8: whoever shows it must make it safe. */
#ifndef PTOP_CORE_MODEL_STRINGS_H
#define PTOP_CORE_MODEL_STRINGS_H

#include "core/base/hash.h"
#include "core/base/string_pool.h"
#include "core/base/text.h"
#include "core/model/ids.h"

struct ptop_strings {
    PTOP_ARRAY(struct ptop_text) texts;
    struct ptop_string_pool bytes;
    struct ptop_index index;
};

bool ptop_strings_init(struct ptop_strings *strings, struct ptop_error *err);
void ptop_strings_free(struct ptop_strings *strings);
bool ptop_strings_intern(struct ptop_strings *strings, struct ptop_text text, ptop_string_id *out,
                         struct ptop_error *err);
bool ptop_strings_find(const struct ptop_strings *strings, struct ptop_text text,
                       ptop_string_id *out);

enum { PTOP_MOST_PREFETCHED = 32 };

/* Prefetches the memory that looking up these few texts will read. */
void ptop_strings_prefetch(const struct ptop_strings *strings, const struct ptop_text *texts,
                           size_t count);

#endif
