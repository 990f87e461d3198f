#include "importers/formats/folded/sniff.h"

#include "importers/encoding/count.h"
#include "importers/encoding/lines.h"
#include "importers/formats/folded/reader.h"

/* One line that is plainly a stack outweighs this many that are none. */
enum { WEIGHT_OF_A_PATH = 4, MOST_WORDS_IN_A_NAME = 4 };

static bool has_time_of_day(struct ptop_text text) {
    for (size_t i = 0; i + strlen("0:00:00") <= text.len; i++) {
        const char *at = text.at + i;
        if (at[1] == ':' && at[4] == ':' && ptop_is_digit(at[0]) && ptop_is_digit(at[2]) &&
            ptop_is_digit(at[3]) && ptop_is_digit(at[5]) && ptop_is_digit(at[6]))
            return true;
    }
    return false;
}

/* As against the start of a sentence, a row of a table, a setting or a statement. */
static bool looks_like_a_name(struct ptop_text name) {
    TRY(name.len && !strchr(":,.=", name.at[name.len - 1]));
    struct ptop_text start = name;
    ptop_text_strip_prefix(&start, "[");
    start = ptop_text_trim(start);
    TRY(!ptop_count_digits(start) || ptop_text_strip_prefix(&start, "0x"));
    size_t words = 1, depth = 0;
    for (size_t i = 0; i < name.len; i++) {
        const char c = name.at[i];
        if (c == '(' || c == '<' || c == '[')
            depth++;
        else if (depth)
            depth -= c == ')' || c == '>' || c == ']';
        else if (c == ',' || c == '\t' || c == '"')
            return false;
        else
            words += c == ' ';
    }
    return words <= MOST_WORDS_IN_A_NAME;
}

/* 0 for text that is no stack. */
static size_t weigh(struct ptop_text stack) {
    struct ptop_text root;
    if (!ptop_text_split(&stack, ';', &root) || has_time_of_day(root))
        return 0;
    return stack.len && !ptop_is_blank(stack.at[0]) ? WEIGHT_OF_A_PATH : looks_like_a_name(root);
}

static bool next_entry(struct ptop_lines *lines, struct ptop_text *line) {
    do {
        TRY(ptop_lines_next(lines, line));
        *line = ptop_text_trim(*line);
    } while (!line->len || line->at[0] == '#');
    return true;
}

enum ptop_match ptop_sniff_folded(struct ptop_text head) {
    if (!ptop_looks_like_text(head))
        return PTOP_MATCH_NO;
    struct ptop_text start = head;
    if (ptop_text_strip_prefix(&start, PTOP_FOLDED_HEADING))
        return PTOP_MATCH_MAYBE;
    size_t stacks = 0, lone_counts = 0, others = 0;
    struct ptop_lines lines = ptop_lines_of_text(head);
    for (struct ptop_text line; next_entry(&lines, &line);) {
        struct ptop_count count;
        const bool is_cut = lines.lacks_end && head.len >= PTOP_LONG_HEAD_BYTES;
        const bool has_count = is_cut || ptop_take_count(&line, &count);
        const size_t weight = has_count ? weigh(line) : 0;
        stacks += weight;
        lone_counts += !line.len;
        others += !weight && line.len;
    }
    return stacks && stacks + PTOP_MIN(lone_counts, 1) > others ? PTOP_MATCH_MAYBE : PTOP_MATCH_NO;
}

static bool has_numbered_name(struct ptop_text stack) {
    struct ptop_count count;
    for (struct ptop_text name; ptop_text_split(&stack, ';', &name);)
        if (ptop_take_count(&name, &count) && name.len && stack.at)
            return true;
    return false;
}

/* "stage 2 4" is one count after a name that ends in a number, unless every line has two, no
 * caller's name ends that way, and the numbers are not what tells neighbouring lines apart. */
enum ptop_match ptop_sniff_differential(struct ptop_text head) {
    enum { FEWEST_LINES = 3 };
    size_t seen = 0;
    struct ptop_text previous = {"", 0};
    struct ptop_lines lines = ptop_lines_of_text(head);
    for (struct ptop_text line; next_entry(&lines, &line); previous = line, seen++) {
        struct ptop_count before, after;
        if (lines.lacks_end && head.len >= PTOP_LONG_HEAD_BYTES)
            break;
        if (!ptop_take_count(&line, &after) || !ptop_take_count(&line, &before) ||
            ptop_text_equal(line, previous) || has_numbered_name(line))
            return PTOP_MATCH_NO;
    }
    return seen >= FEWEST_LINES && memchr(head.at, ';', head.len) ? ptop_sniff_folded(head)
                                                                  : PTOP_MATCH_NO;
}
