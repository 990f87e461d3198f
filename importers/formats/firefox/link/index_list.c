#include "importers/formats/firefox/link/index_list.h"

#include "importers/formats/firefox/link/setting.h"

enum { VALUE_BITS = 5, MORE_FOLLOWS = 1 << VALUE_BITS };

static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ._";

static bool take_number(struct ptop_text *text, uint32_t *out) {
    for (*out = 0; text->len && *out <= UINT32_MAX >> VALUE_BITS;) {
        const char *found = memchr(digits, text->at[0], sizeof digits - 1);
        TRY(found);
        uint32_t digit = (uint32_t)(found - digits);
        *text = ptop_text_slice(*text, 1, text->len);
        *out = *out << VALUE_BITS | digit % MORE_FOLLOWS;
        if (digit < MORE_FOLLOWS)
            return true;
    }
    return false;
}

static bool add(struct ptop_index_list *list, uint32_t index, struct ptop_error *err) {
    if (list->len == PTOP_MAX_LINK_INDEXES)
        return PTOP_UNUSABLE(err, "it lists more than %d indexes", PTOP_MAX_LINK_INDEXES);
    return PTOP_PUSH(list, err, index);
}

static bool add_run_to(struct ptop_index_list *list, uint32_t last, struct ptop_error *err) {
    for (uint32_t index = list->at[list->len - 1]; index != last;) {
        index = index < last ? index + 1 : index - 1;
        TRY(add(list, index, err));
    }
    return true;
}

bool ptop_index_list_decode(struct ptop_text text, struct ptop_index_list *out,
                            struct ptop_error *err) {
    out->len = 0;
    do {
        bool is_run = ptop_text_strip_prefix(&text, "w") && out->len;
        uint32_t index;
        if (!take_number(&text, &index))
            return PTOP_UNUSABLE(err, "its list of indexes is broken");
        TRY(is_run ? add_run_to(out, index, err) : add(out, index, err));
    } while (text.len);
    return true;
}

bool ptop_index_list_decode_decimal(struct ptop_text text, struct ptop_index_list *out,
                                    struct ptop_error *err) {
    out->len = 0;
    struct ptop_text number;
    while (ptop_text_split(&text, ',', &number)) {
        uint64_t index;
        if (!ptop_text_to_u64(number, &index) || index > UINT32_MAX)
            return PTOP_UNUSABLE(err, "\"%.*s\" is not an index", PTOP_TEXT_ARG(number));
        TRY(add(out, (uint32_t)index, err));
    }
    return out->len || PTOP_UNUSABLE(err, "an index is missing");
}
