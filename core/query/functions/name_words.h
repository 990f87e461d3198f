/* core/query/functions/name_words.h: the identifiers of a function's name, without those of its
 * template arguments and parameters. */
#ifndef PTOP_CORE_QUERY_FUNCTIONS_NAME_WORDS_H
#define PTOP_CORE_QUERY_FUNCTIONS_NAME_WORDS_H

#include "core/base/text.h"

/* Start with only `name` set. */
struct ptop_word_reader {
    struct ptop_text name;
    size_t at;
    size_t open_brackets; /* that belong to the name, as in Rust's <T as Trait>::f */
    bool is_past_parameters;
};

struct ptop_word {
    struct ptop_text text;
    bool follows_space; /* outside all brackets, as a C++ name follows its return type */
};

bool ptop_name_next_word(struct ptop_word_reader *reader, struct ptop_word *out);

/* The outermost C++ namespace or class, or the Rust crate. Empty if the name has no "::". */
struct ptop_text ptop_name_outer_scope(struct ptop_text name);

#endif
