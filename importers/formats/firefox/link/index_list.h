/* importers/formats/firefox/link/index_list.h: the compact lists of numbers in Firefox Profiler
 * links. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_LINK_INDEX_LIST_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_LINK_INDEX_LIST_H

#include "core/base/array.h"
#include "core/base/text.h"

/* A few characters can spell a run of billions. */
enum { PTOP_MAX_LINK_INDEXES = 10000 };

struct ptop_index_list {
    uint32_t *at;
    uint32_t len, cap;
};

/* Both replace the list's contents. Text that is empty, broken or too long is a PTOP_E_QUERY. */
bool ptop_index_list_decode(struct ptop_text text, struct ptop_index_list *out,
                            struct ptop_error *err);
bool ptop_index_list_decode_decimal(struct ptop_text text, struct ptop_index_list *out,
                                    struct ptop_error *err);

#endif
