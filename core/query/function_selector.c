#include "core/query/function_selector.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/base/path.h"
#include "core/base/suggest.h"

static size_t backslashes_before(struct ptop_text text, size_t at) {
    size_t count = 0;
    while (count < at && text.at[at - count - 1] == '\\')
        count++;
    return count;
}

/* Moves the next name, unescaped, to `name`; rest->at is NULL after the last one. */
static bool take_name(struct ptop_text *rest, bool is_list, struct ptop_buffer *name,
                      struct ptop_error *err) {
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

static bool append_escaped(struct ptop_buffer *out, struct ptop_text name, bool is_last,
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

bool ptop_selector_escape(struct ptop_text name, struct ptop_buffer *out, struct ptop_error *err) {
    return append_escaped(out, name, true, err);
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

static bool add_qualified(const struct ptop_profile *profile, struct ptop_text name,
                          struct ptop_text qualifier, struct ptop_selection *list,
                          struct ptop_error *err) {
    ptop_string_id string;
    if (!ptop_strings_find(&profile->strings, name, &string))
        return true;
    uint32_t first = list->functions.len;
    for (ptop_function_id id = {ptop_map_get(&profile->last_of_name, string.i)}; id.i;
         id = profile->previous_of_name.at[id.i])
        if (qualifies(profile, id, qualifier))
            TRY(PTOP_PUSH(&list->functions, err, id));
    for (uint32_t end = list->functions.len; first + 1 < end; first++, end--) {
        const ptop_function_id kept = list->functions.at[first];
        list->functions.at[first] = list->functions.at[end - 1];
        list->functions.at[end - 1] = kept;
    }
    return true;
}

static bool add_nth(const struct ptop_profile *profile, struct ptop_text name,
                    struct ptop_text qualifier, struct ptop_selection *list,
                    struct ptop_error *err) {
    size_t digits = qualifier.len;
    while (digits > 0 && qualifier.at[digits - 1] != '#')
        digits--;
    uint64_t nth;
    if (!digits || !ptop_text_to_u64(ptop_text_slice(qualifier, digits, qualifier.len), &nth))
        return true;
    const uint32_t first = list->functions.len;
    TRY(add_qualified(profile, name, ptop_text_slice(qualifier, 0, digits - 1), list, err));
    const bool exists = nth >= 1 && nth <= list->functions.len - first;
    if (exists)
        list->functions.at[first] = list->functions.at[first + nth - 1];
    list->functions.len = first + exists;
    return true;
}

static bool add_functions(const struct ptop_profile *profile, struct ptop_text spelling,
                          struct ptop_selection *list, struct ptop_error *err) {
    const uint32_t first = list->functions.len;
    TRY(add_qualified(profile, spelling, ptop_text_of(""), list, err));
    for (size_t at = spelling.len; at-- > 0 && list->functions.len == first;) {
        if (spelling.at[at] != '@' || at + 1 == spelling.len)
            continue;
        const struct ptop_text name = ptop_text_slice(spelling, 0, at);
        const struct ptop_text qualifier = ptop_text_slice(spelling, at + 1, spelling.len);
        TRY(add_qualified(profile, name, qualifier, list, err));
        TRY(list->functions.len > first || add_nth(profile, name, qualifier, list, err));
    }
    return true;
}

static bool takes_list(const struct ptop_transform *transform) {
    return ptop_transform_table[transform->kind].argument == PTOP_ARGUMENT_FUNCTIONS;
}

bool ptop_selector_resolve(const struct ptop_profile *profile,
                           const struct ptop_transform *transform, struct ptop_selection *out,
                           struct ptop_error *err) {
    struct ptop_buffer name = {0};
    bool ok = true;
    out->functions.len = out->ends.len = 0;
    for (struct ptop_text rest = ptop_text_of(transform->argument); ok && rest.at;)
        ok = take_name(&rest, takes_list(transform), &name, err) &&
             add_functions(profile, ptop_buffer_text(&name), out, err) &&
             PTOP_PUSH(&out->ends, err, out->functions.len);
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
        for (; id.i; id = profile->previous_of_name.at[id.i])
            position++;
        return ptop_buffer_printf(out, err, "@#%0*" PRIu32, detail - WITH_POSITION + 1, position);
    }
    return true;
}

static bool spell_one(const struct ptop_profile *profile, ptop_function_id id,
                      struct ptop_buffer *spelling, struct ptop_selection *scratch,
                      struct ptop_error *err) {
    bool is_exact = id.i == 0; /* "no function" has no spelling to look for */
    spelling->len = 0;
    for (int detail = NAME_ALONE; !is_exact; detail++) {
        spelling->len = scratch->functions.len = 0;
        TRY(ptop_buffer_append(spelling, ptop_text_of(ptop_function_name(profile, id)), err));
        TRY(append_qualifier(profile, id, detail, spelling, err));
        TRY(add_functions(profile, ptop_buffer_text(spelling), scratch, err));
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
             append_escaped(out, ptop_buffer_text(&spelling), i + 1 == count, err);
    ptop_buffer_free(&spelling);
    ptop_selection_free(&scratch);
    return ok;
}

/* The name in row `row` of the table that this kind of argument refers to; false past the end. */
static bool name_in_row(const struct ptop_profile *profile, enum ptop_argument argument,
                        uint32_t row, struct ptop_text *out) {
    ptop_string_id name;
    if (argument == PTOP_ARGUMENT_CATEGORY && row < profile->categories.len)
        name = profile->categories.at[row].name;
    else if (argument == PTOP_ARGUMENT_RESOURCE && row < profile->resources.len)
        name = profile->resources.at[row].name;
    else if (argument == PTOP_ARGUMENT_FUNCTION && row < profile->functions.len)
        name = profile->functions.at[row].name;
    else
        return false;
    *out = ptop_string_text(profile, name);
    return true;
}

static bool check_name(const struct ptop_profile *const *profiles, size_t count,
                       const struct ptop_transform *transform, enum ptop_argument argument,
                       struct ptop_text wanted, struct ptop_error *err) {
    struct ptop_suggestions nearest = {.wanted = wanted};
    for (size_t i = 0; i < count; i++) {
        struct ptop_text name;
        for (uint32_t row = 1; name_in_row(profiles[i], argument, row, &name); row++) {
            if (ptop_text_equal(name, wanted))
                return true;
            ptop_suggestions_consider(&nearest, name);
        }
    }
    ptop_error_set(err, PTOP_E_QUERY, "a name that the capture has, spelt in full",
                   "ptop functions lists the functions with their libraries and categories.",
                   "%s: no %s is named \"%.*s\"", ptop_transform_table[transform->kind].name,
                   argument == PTOP_ARGUMENT_CATEGORY   ? "category"
                   : argument == PTOP_ARGUMENT_RESOURCE ? "library"
                                                        : "function",
                   PTOP_TEXT_ARG(wanted));
    ptop_suggestions_offer(&nearest, err);
    return false;
}

bool ptop_selector_check(const struct ptop_profile *const *profiles, size_t count,
                         const struct ptop_transform *transform, struct ptop_error *err) {
    const enum ptop_argument argument = ptop_transform_table[transform->kind].argument;
    struct ptop_text rest = ptop_text_of(transform->argument);
    if (argument == PTOP_ARGUMENT_TEXT)
        return true;
    if (argument == PTOP_ARGUMENT_CATEGORY || argument == PTOP_ARGUMENT_RESOURCE)
        return check_name(profiles, count, transform, argument, rest, err);

    struct ptop_buffer name = {0};
    struct ptop_selection found = {0};
    bool ok = true;
    while (ok && rest.at) {
        found.functions.len = 0;
        ok = take_name(&rest, takes_list(transform), &name, err);
        for (size_t i = 0; ok && i < count; i++)
            ok = add_functions(profiles[i], ptop_buffer_text(&name), &found, err);
        if (ok && !found.functions.len)
            ok = check_name(profiles, count, transform, PTOP_ARGUMENT_FUNCTION,
                            ptop_buffer_text(&name), err);
    }
    ptop_buffer_free(&name);
    ptop_selection_free(&found);
    return ok;
}
