#include "core/query/functions/short_names.h"

#include "core/query/functions/name_words.h"

/* Moves the text before the next ellipsis to *piece; rest->at is NULL after the last piece.
 * A terminal without UTF-8 shows a tilde for one. */
static bool take_piece(struct ptop_text *rest, struct ptop_text *piece) {
    TRY(rest->at);
    for (size_t at = 0; at < rest->len; at++) {
        struct ptop_text after = ptop_text_slice(*rest, at, rest->len);
        if (ptop_text_strip_prefix(&after, "…") || ptop_text_strip_prefix(&after, "...") ||
            (after.len == 1 && ptop_text_strip_prefix(&after, "~"))) {
            *piece = ptop_text_slice(*rest, 0, at);
            *rest = after;
            return true;
        }
    }
    *piece = *rest;
    rest->at = NULL;
    return true;
}

/* Shortening only ever removes bytes. This quick test also compares what is in brackets. */
static bool has_bytes_in_order(struct ptop_text shortened, struct ptop_text full) {
    for (struct ptop_text piece; take_piece(&shortened, &piece);) {
        for (size_t i = 0; i < piece.len; i++) {
            const char *found = memchr(full.at, piece.at[i], full.len);
            TRY(found);
            full = ptop_text_slice(full, (size_t)(found - full.at) + 1, full.len);
        }
    }
    return true;
}

static size_t count_words(struct ptop_text name, struct ptop_text *last) {
    struct ptop_word_reader reader = {.name = name};
    size_t count = 0;
    for (struct ptop_word word; ptop_name_next_word(&reader, &word); count++)
        *last = word.text;
    return count;
}

/* Whether the words of `part` come in this order in `full`, after the first `skipped` of those. */
static bool has_words_in_order(struct ptop_text part, bool is_cut, struct ptop_text full,
                               size_t skipped) {
    struct ptop_word_reader wanted = {.name = part}, offered = {.name = full};
    struct ptop_word word, candidate;
    while (skipped-- > 0)
        ptop_name_next_word(&offered, &candidate);
    while (ptop_name_next_word(&wanted, &word)) {
        const bool may_go_on = is_cut && word.text.at + word.text.len == part.at + part.len;
        do {
            TRY(ptop_name_next_word(&offered, &candidate));
            if (may_go_on && candidate.text.len > word.text.len)
                candidate.text.len = word.text.len;
        } while (!ptop_text_equal(candidate.text, word.text));
    }
    return true;
}

/* Whether each piece is in the name as it stands, and the last one at its end. */
static bool has_pieces(struct ptop_text shortened, struct ptop_text full) {
    for (struct ptop_text piece; take_piece(&shortened, &piece);) {
        TRY(piece.len <= full.len);
        if (!shortened.at)
            full = ptop_text_slice(full, full.len - piece.len, full.len);
        const char *found = memmem(full.at, full.len, piece.at, piece.len);
        TRY(found);
        full = ptop_text_slice(full, (size_t)(found - full.at) + piece.len, full.len);
    }
    return true;
}

enum ptop_name_fit ptop_name_fit(struct ptop_text shortened, struct ptop_text full) {
    struct ptop_text rest = shortened, head = shortened, last = {"", 0}, last_of_full = {"", 0};
    if (!has_bytes_in_order(shortened, full))
        return PTOP_FIT_NONE;
    take_piece(&rest, &head);
    const size_t words = count_words(head, &last);
    if (rest.at) {
        const bool fits = words ? has_words_in_order(head, true, full, 0)
                                : rest.len > 0 && has_pieces(shortened, full);
        return !fits                         ? PTOP_FIT_NONE
               : has_pieces(shortened, full) ? PTOP_FIT_LAST_WORDS
                                             : PTOP_FIT_SOME_WORDS;
    }
    const size_t all = count_words(full, &last_of_full);
    if (!words || words > all || !ptop_text_equal(last, last_of_full))
        return PTOP_FIT_NONE;
    if (has_words_in_order(head, false, full, all - words))
        return words == all ? PTOP_FIT_ALL_WORDS : PTOP_FIT_LAST_WORDS;
    return has_words_in_order(head, false, full, 0) ? PTOP_FIT_SOME_WORDS : PTOP_FIT_NONE;
}
