#include "tui/state/find.h"

#include <stdlib.h>

#include "tui/state/notice.h"

bool find_set_text(struct find *find, const char *text, struct ptop_error *err) {
    char *copy = NULL;
    if (*text)
        TRY(copy = ptop_text_copy(ptop_text_of(text), err));
    free(find->text);
    find->text = copy;
    return true;
}

bool find_mark_matches(struct find *find, struct side *side, struct ptop_error *err) {
    ptop_matches_free(&side->matches);
    find->match = PTOP_NO_ROW;
    return !find->text || ptop_find(side->result, ptop_text_of(find->text), &side->matches, err);
}

bool find_next_match(struct find *find, const struct side *side, int step, ptop_node_id *out,
                     struct ptop_error *err) {
    const uint32_t count = side->matches.list.len;
    if (!find->text)
        return REFUSE(err, "there is no search to repeat: start a find first");
    if (count == 0)
        return REFUSE(err, "no function here matches \"%.200s\"", find->text);
    if (step > 0)
        find->match = find->match >= count - 1 ? 0 : find->match + 1;
    else
        find->match = find->match - 1 >= count ? count - 1 : find->match - 1;
    return ptop_tree_find_call(side->result, side->tree, side->matches.list.at[find->match].call,
                               out, err);
}
