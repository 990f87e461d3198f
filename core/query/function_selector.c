#include "core/query/function_selector.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/base/path.h"
#include "core/base/pattern.h"
#include "core/base/progress.h"
#include "core/query/functions/groups.h"
#include "core/query/functions/short_names.h"

static size_t backslashes_before(struct ptop_text text, size_t at) {
    size_t count = 0;
    while (count < at && text.at[at - count - 1] == '\\')
        count++;
    return count;
}

bool ptop_selector_take_name(struct ptop_text *rest, enum ptop_argument argument,
                             struct ptop_buffer *name, struct ptop_error *err) {
    const bool is_list = argument == PTOP_ARGUMENT_FUNCTIONS;
    name->len = 0;
    for (struct ptop_text part; ptop_text_split(rest, ';', &part);) {
        const size_t backslashes = rest->at ? backslashes_before(part, part.len) : 0;
        part.len -= (backslashes + 1) / 2;
        TRY(ptop_buffer_append(name, part, err));
        if (!rest->at || (is_list && backslashes % 2 == 0))
            break;
        TRY(ptop_buffer_append(name, ptop_text_of(";"), err));
    }
    return true;
}

bool ptop_selector_escape(struct ptop_text name, bool is_last, struct ptop_buffer *out,
                          struct ptop_error *err) {
    for (struct ptop_text part; ptop_text_split(&name, ';', &part);) {
        TRY(ptop_buffer_append(out, part, err));
        if (!name.at && is_last)
            break;
        const size_t backslashes = backslashes_before(part, part.len);
        TRY(ptop_buffer_append(out, ptop_text_slice(part, part.len - backslashes, part.len), err));
        TRY(ptop_buffer_append(out, ptop_text_of(name.at ? "\\;" : ";"), err));
    }
    return true;
}

static bool names_place(const struct ptop_function *function, const char *file,
                        struct ptop_text qualifier) {
    if (!*file || !ptop_text_strip_prefix(&qualifier, file))
        return false;
    if (!qualifier.len)
        return true;
    struct ptop_text line;
    uint64_t number;
    return ptop_text_strip_prefix(&qualifier, ":") && ptop_text_split(&qualifier, ':', &line) &&
           ptop_text_to_u64(line, &number) && number == function->line &&
           (!qualifier.at || (ptop_text_to_u64(qualifier, &number) && number == function->column));
}

static bool qualifies(const struct ptop_profile *profile, ptop_function_id id,
                      struct ptop_text qualifier) {
    const struct ptop_function *function = &profile->functions.at[id.i];
    const char *file = ptop_string(profile, function->file);
    return !qualifier.len || ptop_text_is(qualifier, ptop_function_library(profile, id)) ||
           names_place(function, file, qualifier) ||
           names_place(function, ptop_short_name(file), qualifier);
}

static uint32_t made_flags(const struct ptop_profile *profile, ptop_function_id id) {
    return profile->functions.at[id.i].flags & PTOP_FUNCTION_MADE;
}

/* `made` is 0 for the capture's own functions, or PTOP_FUNCTION_ROOT. */
static bool add_qualified(const struct ptop_profile *profile, uint32_t made, struct ptop_text name,
                          struct ptop_text qualifier, struct ptop_selection *list,
                          struct ptop_error *err) {
    ptop_string_id string;
    if (!ptop_strings_find(&profile->strings, name, &string))
        return true;
    uint32_t first = list->functions.len;
    for (ptop_function_id id = {ptop_map_get(&profile->last_of_name, string.i)}; id.i;
         id = profile->previous_of_name.at[id.i])
        if (made_flags(profile, id) == made && qualifies(profile, id, qualifier))
            TRY(PTOP_PUSH(&list->functions, err, id));
    for (uint32_t end = list->functions.len; first + 1 < end; first++, end--) {
        const ptop_function_id kept = list->functions.at[first];
        list->functions.at[first] = list->functions.at[end - 1];
        list->functions.at[end - 1] = kept;
    }
    return true;
}

static bool add_nth(const struct ptop_profile *profile, uint32_t made, struct ptop_text name,
                    struct ptop_text qualifier, struct ptop_selection *list,
                    struct ptop_error *err) {
    size_t digits = qualifier.len;
    while (digits > 0 && qualifier.at[digits - 1] != '#')
        digits--;
    uint64_t nth;
    if (!digits || !ptop_text_to_u64(ptop_text_slice(qualifier, digits, qualifier.len), &nth))
        return true;
    const uint32_t first = list->functions.len;
    TRY(add_qualified(profile, made, name, ptop_text_slice(qualifier, 0, digits - 1), list, err));
    const bool exists = nth >= 1 && nth <= list->functions.len - first;
    if (exists)
        list->functions.at[first] = list->functions.at[first + nth - 1];
    list->functions.len = first + exists;
    return true;
}

static bool add_named(const struct ptop_profile *profile, uint32_t made, struct ptop_text spelling,
                      struct ptop_selection *list, struct ptop_error *err) {
    const uint32_t first = list->functions.len;
    TRY(add_qualified(profile, made, spelling, ptop_text_of(""), list, err));
    for (size_t at = spelling.len; at-- > 0 && list->functions.len == first;) {
        if (spelling.at[at] != '@' || at + 1 == spelling.len)
            continue;
        const struct ptop_text name = ptop_text_slice(spelling, 0, at);
        const struct ptop_text qualifier = ptop_text_slice(spelling, at + 1, spelling.len);
        TRY(add_qualified(profile, made, name, qualifier, list, err));
        TRY(list->functions.len > first || add_nth(profile, made, name, qualifier, list, err));
    }
    return true;
}

static const char task[] = "searching names";

static bool add_matching(const struct ptop_profile *profile, struct ptop_text expression,
                         struct ptop_selection *list, struct ptop_error *err) {
    struct ptop_pattern pattern;
    bool ok = ptop_pattern_compile_if_valid(expression, &pattern, err);
    for (ptop_function_id id = {1}; ok && id.i < profile->functions.len; id.i++) {
        ok = ptop_progress_check_at(task, id.i, profile->functions.len, err);
        if (ok && (!list->candidates || list->candidates[id.i]) &&
            made_flags(profile, id) != PTOP_FUNCTION_ROOT &&
            ptop_pattern_matches(&pattern, ptop_function_name(profile, id)))
            ok = PTOP_PUSH(&list->functions, err, id);
    }
    ptop_pattern_free(&pattern);
    return ok;
}

static bool add_best_fits(const struct ptop_profile *profile, struct ptop_text shortened,
                          struct ptop_selection *list, struct ptop_error *err) {
    const uint32_t first = list->functions.len;
    enum ptop_name_fit best = PTOP_FIT_SOME_WORDS;
    for (ptop_function_id id = {1}; id.i < profile->functions.len; id.i++) {
        TRY(ptop_progress_check_at(task, id.i, profile->functions.len, err));
        const struct ptop_function *function = &profile->functions.at[id.i];
        if (function->flags & PTOP_FUNCTION_STAND_IN)
            continue;
        const enum ptop_name_fit fit =
            ptop_name_fit(shortened, ptop_string_text(profile, function->name));
        if (fit > best) {
            best = fit;
            list->functions.len = first;
        }
        TRY(fit < best || PTOP_PUSH(&list->functions, err, id));
    }
    return true;
}

/* The function that a grouping made for the group is one of them. */
static bool add_members(const struct ptop_profile *profile, enum ptop_grouping grouping,
                        struct ptop_text name, struct ptop_selection *list,
                        struct ptop_error *err) {
    for (ptop_function_id id = {1}; id.i < profile->functions.len; id.i++) {
        TRY(ptop_progress_check_at(task, id.i, profile->functions.len, err));
        if ((!made_flags(profile, id) || ptop_function_grouping(profile, id) == grouping) &&
            ptop_text_equal(ptop_group_name(profile, id, grouping), name))
            TRY(PTOP_PUSH(&list->functions, err, id));
    }
    return true;
}

static bool add_functions(const struct ptop_profile *profile, struct ptop_text spelling,
                          struct ptop_selection *list, bool *is_group, struct ptop_error *err) {
    const uint32_t first = list->functions.len;
    TRY(add_named(profile, 0, spelling, list, err));
    if (list->functions.len > first)
        return true;
    if (ptop_is_pattern(spelling))
        return add_matching(profile, ptop_pattern_expression(spelling), list, err);
    if (ptop_text_strip_prefix(&spelling, PTOP_ROOT_PREFIX))
        return add_named(profile, PTOP_FUNCTION_ROOT, spelling, list, err);
    if (ptop_text_strip_prefix(&spelling, PTOP_SHORT_NAME_PREFIX))
        return add_best_fits(profile, spelling, list, err);
    struct ptop_text kind = {"", 0};
    enum ptop_grouping grouping = PTOP_GROUP_BY_FUNCTION;
    ptop_text_split(&spelling, ':', &kind);
    *is_group =
        spelling.at && ptop_grouping_parse(kind, &grouping) && grouping != PTOP_GROUP_BY_FUNCTION;
    return !*is_group || add_members(profile, grouping, spelling, list, err);
}

bool ptop_selection_add(struct ptop_selection *list, const struct ptop_profile *profile,
                        struct ptop_text name, struct ptop_error *err) {
    bool is_group = false;
    return add_functions(profile, name, list, &is_group, err) &&
           PTOP_PUSH(&list->ends, err, list->functions.len) &&
           PTOP_PUSH(&list->is_group, err, is_group);
}

bool ptop_selector_resolve(const struct ptop_profile *profile,
                           const struct ptop_transform *transform, struct ptop_selection *out,
                           struct ptop_error *err) {
    struct ptop_buffer name = {0};
    bool ok = true;
    out->functions.len = out->ends.len = out->is_group.len = 0;
    for (struct ptop_text rest = ptop_text_of(transform->argument); ok && rest.at;)
        ok = ptop_selector_take_name(&rest, ptop_transform_table[transform->kind].argument, &name,
                                     err) &&
             ptop_selection_add(out, profile, ptop_buffer_text(&name), err);
    ptop_buffer_free(&name);
    return ok;
}

bool ptop_selection_has(const struct ptop_selection *list, uint32_t name,
                        ptop_function_id function) {
    const uint32_t first = name ? list->ends.at[name - 1] : 0, count = list->ends.at[name] - first;
    uint32_t lower;
    PTOP_BISECT(lower, count, list->functions.at[first + lower].i < function.i);
    return lower < count && list->functions.at[first + lower].i == function.i;
}

void ptop_selection_free(struct ptop_selection *list) {
    free(list->functions.at);
    free(list->ends.at);
    free(list->is_group.at);
    *list = (struct ptop_selection){0};
}

enum detail { NAME_ALONE, WITH_LIBRARY, WITH_LINE, WITH_COLUMN, WITH_POSITION };

static bool append_qualifier(const struct ptop_profile *profile, ptop_function_id id, int detail,
                             struct ptop_buffer *out, struct ptop_error *err) {
    const struct ptop_function *function = &profile->functions.at[id.i];
    const char *file = ptop_string(profile, function->file);
    uint32_t position = 0;
    switch (detail) {
    case NAME_ALONE:
        break;
    case WITH_LIBRARY:
        return ptop_buffer_printf(out, err, "@%s", ptop_function_library(profile, id));
    case WITH_LINE:
        return ptop_buffer_printf(out, err, "@%s:%" PRIu32, ptop_short_name(file), function->line);
    case WITH_COLUMN:
        return ptop_buffer_printf(out, err, "@%s:%" PRIu32 ":%" PRIu32, file, function->line,
                                  function->column);
    default:
        /* Each further step adds a leading zero, in case a real name looks like this spelling. */
        for (ptop_function_id each = id; each.i; each = profile->previous_of_name.at[each.i])
            position += made_flags(profile, each) == made_flags(profile, id);
        return ptop_buffer_printf(out, err, "@#%0*" PRIu32, detail - WITH_POSITION + 1, position);
    }
    return true;
}

static bool spell_one(const struct ptop_profile *profile, ptop_function_id id,
                      struct ptop_buffer *spelling, struct ptop_selection *scratch,
                      struct ptop_error *err) {
    const uint32_t made = made_flags(profile, id);
    const enum ptop_grouping grouping = ptop_function_grouping(profile, id);
    bool is_exact = id.i == 0; /* "no function" has no spelling to look for */
    spelling->len = 0;
    if (grouping != PTOP_GROUP_BY_FUNCTION)
        return ptop_buffer_printf(spelling, err, "%s:%s", ptop_grouping_name(grouping),
                                  ptop_function_name(profile, id));
    const char *prefix = made ? PTOP_ROOT_PREFIX : "";
    for (int detail = NAME_ALONE; !is_exact; detail++) {
        spelling->len = scratch->functions.len = 0;
        TRY(ptop_buffer_printf(spelling, err, "%s%s", prefix, ptop_function_name(profile, id)));
        TRY(append_qualifier(profile, id, detail, spelling, err));
        TRY(add_named(profile, made,
                      ptop_text_slice(ptop_buffer_text(spelling), strlen(prefix), spelling->len),
                      scratch, err));
        is_exact =
            spelling->len && scratch->functions.len == 1 && scratch->functions.at[0].i == id.i;
    }
    return true;
}

bool ptop_selector_spell(const struct ptop_profile *profile, const ptop_function_id *functions,
                         uint32_t count, struct ptop_buffer *out, struct ptop_error *err) {
    struct ptop_buffer spelling = {0};
    struct ptop_selection scratch = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++)
        ok = spell_one(profile, functions[i], &spelling, &scratch, err) &&
             ptop_selector_escape(ptop_buffer_text(&spelling), i + 1 == count, out, err);
    ptop_buffer_free(&spelling);
    ptop_selection_free(&scratch);
    return ok;
}
