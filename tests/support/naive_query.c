#include "tests/support/naive_query.h"

#include <stdio.h>

enum { NOT_FOUND = -1, MAX_NAMES = NAIVE_ROOM, MAX_NAME = 64 };

struct names {
    int count;
    char at[MAX_NAMES][MAX_NAME];
};

/* One transform at work on one sample. */
struct step {
    const struct ptop_profile *profile;
    enum ptop_implementation implementation;
    bool hides_libraries;
    struct names names;
    struct naive_sample *sample;
};

static struct names split(const char *text, const char *separators) {
    struct names names = {0};
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        int length = (int)strcspn(text, separators);
        snprintf(names.at[names.count++], MAX_NAME, "%.*s", length, text);
        text += length;
    }
    return names;
}

static int depth(const struct step *step) {
    return (int)step->sample->depth;
}

static const char *file_of(const struct ptop_profile *profile, ptop_function_id id) {
    return ptop_string(profile, profile->functions.at[id.i].file);
}

static bool is_library(const struct ptop_profile *profile, ptop_function_id id) {
    return strstr(file_of(profile, id), "/usr/include/") ||
           strstr(file_of(profile, id), "node_modules");
}

static const char *package_of(const struct ptop_profile *profile, ptop_function_id id) {
    static const char *const known[][2] = {
        {"std::sort", "std"}, {"std::swap", "std"}, {"gl::clear", "gl"}, {"parse", "yaml"}};
    for (size_t i = 0; i < PTOP_COUNT(known); i++)
        if (strcmp(ptop_function_name(profile, id), known[i][0]) == 0)
            return known[i][1];
    return strcmp(file_of(profile, id), "app.js") == 0 ? "app.js"
                                                       : ptop_function_library(profile, id);
}

static const char *group_of(const struct ptop_profile *profile, ptop_function_id id,
                            enum ptop_grouping by) {
    static const char *const none[] = {"", "[no file]", "[no library]", "[no package]"};
    const char *name = by == PTOP_GROUP_BY_FILE      ? file_of(profile, id)
                       : by == PTOP_GROUP_BY_LIBRARY ? ptop_function_library(profile, id)
                                                     : package_of(profile, id);
    return *name ? name : none[by];
}

/* What a name such as "file:app.js" is a group of. */
static enum ptop_grouping grouping_in(const char *name) {
    return !strncmp(name, "file:", 5)      ? PTOP_GROUP_BY_FILE
           : !strncmp(name, "library:", 8) ? PTOP_GROUP_BY_LIBRARY
           : !strncmp(name, "package:", 8) ? PTOP_GROUP_BY_PACKAGE
                                           : PTOP_GROUP_BY_FUNCTION;
}

static bool is_root(const struct ptop_profile *profile, ptop_function_id id) {
    return profile->functions.at[id.i].flags & PTOP_FUNCTION_ROOT;
}

static bool matches_pattern(const char *text, const char *pattern) {
    const struct names choices = split(pattern, "/|");
    for (int i = 0; i < choices.count; i++)
        if (choices.at[i][0] == '^' ? strstr(text, choices.at[i] + 1) == text
                                    : strstr(text, choices.at[i]) != NULL)
            return true;
    return false;
}

static bool is_pattern(const char *text) {
    return text[0] == '/';
}

static bool has_name(const struct ptop_profile *profile, ptop_function_id function,
                     const char *name) {
    const bool wants_root = strncmp(name, "root:", 5) == 0;
    TRY(wants_root == is_root(profile, function));
    name += wants_root ? 5 : 0;
    if (is_pattern(name))
        return matches_pattern(ptop_function_name(profile, function), name);
    if (grouping_in(name))
        return strcmp(group_of(profile, function, grouping_in(name)), strchr(name, ':') + 1) == 0;
    size_t length = strcspn(name, "@");
    return ptop_text_is((struct ptop_text){name, length}, ptop_function_name(profile, function)) &&
           (!name[length] || !strcmp(name + length + 1, ptop_function_library(profile, function)));
}

static bool is_named(const struct step *step, int at, int name) {
    return has_name(step->profile, step->sample->functions[at], step->names.at[name]);
}

static bool is_hidden(const struct step *step, int at) {
    ptop_function_id id = step->sample->functions[at];
    const struct ptop_function *function = &step->profile->functions.at[id.i];
    bool is_jit = !function->resource.i && !strncmp(ptop_function_name(step->profile, id), "0x", 2);
    if (is_root(step->profile, id))
        return false;
    if (step->hides_libraries && is_library(step->profile, id))
        return true;
    if (step->implementation == PTOP_JS)
        return !(function->flags & (PTOP_FUNCTION_JS | PTOP_FUNCTION_RELEVANT_FOR_JS));
    return step->implementation == PTOP_NATIVE && (function->flags & PTOP_FUNCTION_JS || is_jit);
}

static void remove_between(const struct step *step, int from, int to) {
    struct naive_sample *sample = step->sample;
    for (int i = to; i < depth(step); i++) {
        sample->functions[from + i - to] = sample->functions[i];
        sample->categories[from + i - to] = sample->categories[i];
        sample->is_inlined[from + i - to] = sample->is_inlined[i];
    }
    sample->depth -= (uint32_t)(to - from);
}

static void keep_if(const struct step *step, bool condition) {
    if (!condition)
        step->sample->depth = 0;
}

static void keep_from(const struct step *step, int at) {
    remove_between(step, 0, at == NOT_FOUND ? depth(step) : at);
}

static int first_named(const struct step *step) {
    for (int at = 0; at < depth(step); at++)
        for (int name = 0; name < step->names.count; name++)
            if (is_named(step, at, name))
                return at;
    return NOT_FOUND;
}

static bool is_root_at(const struct step *step, int at) {
    return is_root(step->profile, step->sample->functions[at]);
}

static bool is_in_group(const struct step *step, int at, int name) {
    return name >= 0 && grouping_in(step->names.at[name]) && is_named(step, at, name);
}

/* Where the last name of the path matched. */
static int match_path(const struct step *step) {
    for (int at = 0, name = 0; at < depth(step); at++) {
        if (is_in_group(step, at, name - 1))
            continue;
        if (is_named(step, at, name)) {
            if (++name == step->names.count)
                return at;
        } else if (!is_hidden(step, at) && !is_root_at(step, at)) {
            break;
        }
    }
    return NOT_FOUND;
}

/* With the rest of its group, if the path ends in one. */
static void remove_path_end(const struct step *step, int at) {
    remove_between(step, at, at + 1);
    while (at < depth(step)) {
        if (is_in_group(step, at, step->names.count - 1))
            remove_between(step, at, at + 1);
        else if (!is_hidden(step, at++))
            break;
    }
}

static int innermost_self(const struct step *step) {
    int at = depth(step) - 1;
    for (; at >= 0 && !is_named(step, at, 0); at--)
        if (!is_hidden(step, at))
            return NOT_FOUND;
    return at;
}

static bool starts_with_path(struct step step) {
    step.implementation = PTOP_COMBINED;
    step.hides_libraries = false;
    return match_path(&step) != NOT_FOUND;
}

static void collapse_recursion(const struct step *step, ptop_function_id function) {
    int first = NOT_FOUND, last = NOT_FOUND;
    for (int at = 0; at < depth(step); at++) {
        if (function.i ? step->sample->functions[at].i == function.i : is_named(step, at, 0)) {
            first = first == NOT_FOUND ? at : first;
            last = at;
        }
    }
    if (first != NOT_FOUND)
        remove_between(step, first, last);
}

static void collapse_direct_recursion(const struct step *step, ptop_function_id function) {
    const ptop_function_id *functions = step->sample->functions;
    for (int at = depth(step) - 1; at >= 0; at--) {
        if (functions[at].i != function.i || is_hidden(step, at))
            continue;
        int next = at + 1;
        while (next < depth(step) && is_hidden(step, next))
            next++;
        if (next < depth(step) && functions[next].i == function.i)
            remove_between(step, at, next);
    }
}

static void for_each_named(const struct step *step,
                           void (*collapse)(const struct step *, ptop_function_id)) {
    for (ptop_function_id id = {1}; id.i < step->profile->functions.len; id.i++)
        if (has_name(step->profile, id, step->names.at[0]))
            collapse(step, id);
}

static void collapse_resources(const struct step *step) {
    const struct ptop_profile *profile = step->profile;
    for (uint32_t row = 1; row < profile->resources.len; row++) {
        const struct ptop_resource *resource = &profile->resources.at[row];
        if (strcmp(ptop_string(profile, resource->name), step->names.at[0]) != 0)
            continue;
        for (int at = 0; at < depth(step); at++)
            if (profile->functions.at[step->sample->functions[at].i].resource.i == row)
                step->sample->functions[at] = resource->stand_in;
        collapse_direct_recursion(step, resource->stand_in);
    }
}

static bool has_category(const struct step *step, int at, const char *name) {
    return strcmp(ptop_category_name(step->profile, step->sample->categories[at]), name) == 0;
}

static bool is_in_other_category(const struct step *step, int at) {
    return !has_category(step, at, step->names.at[0]);
}

static bool is_the_function(const struct step *step, int at) {
    return is_named(step, at, 0);
}

static bool is_merged_inline(const struct step *step, int at) {
    return at > 0 && !is_root_at(step, at - 1) && step->sample->is_inlined[at] &&
           !(step->profile->functions.at[step->sample->functions[at].i].flags &
             PTOP_FUNCTION_STAND_IN);
}

static void remove_each(const struct step *step, bool (*goes)(const struct step *, int)) {
    for (int at = depth(step) - 1; at >= 0; at--)
        if (goes(step, at))
            remove_between(step, at, at + 1);
}

static bool is_in_marker(const struct step *step) {
    const struct ptop_thread *thread = &step->profile->threads.at[step->sample->thread.i];
    for (uint32_t i = 0; i < thread->markers.len; i++) {
        const struct ptop_marker *marker = &thread->markers.at[i];
        if (marker->kind != PTOP_MARKER_INSTANT && marker->time.start <= step->sample->time &&
            step->sample->time < marker->time.end &&
            strcasestr(ptop_string(step->profile, marker->name), step->names.at[0]))
            return true;
    }
    return false;
}

static void transform(const struct step *step, enum ptop_transform_kind kind) {
    int at;
    switch (kind) {
    case PTOP_FOCUS_SUBTREE:
        keep_from(step, match_path(step));
        break;
    case PTOP_FOCUS_SUBTREE_INVERTED:
        naive_reverse(step->sample);
        keep_from(step, match_path(step));
        naive_reverse(step->sample);
        break;
    case PTOP_FOCUS_FUNCTION:
        keep_from(step, first_named(step));
        break;
    case PTOP_FOCUS_SELF:
        keep_from(step, innermost_self(step));
        break;
    case PTOP_FOCUS_CATEGORY:
        remove_each(step, is_in_other_category);
        break;
    case PTOP_MERGE_CALL_NODE:
        if ((at = match_path(step)) != NOT_FOUND)
            remove_path_end(step, at);
        break;
    case PTOP_MERGE_FUNCTION:
        remove_each(step, is_the_function);
        break;
    case PTOP_DROP_FUNCTION:
        keep_if(step, first_named(step) == NOT_FOUND);
        break;
    case PTOP_COLLAPSE_RESOURCE:
        collapse_resources(step);
        break;
    case PTOP_COLLAPSE_DIRECT_RECURSION:
        for_each_named(step, collapse_direct_recursion);
        break;
    case PTOP_COLLAPSE_RECURSION:
        if (grouping_in(step->names.at[0]))
            collapse_recursion(step, (ptop_function_id){0});
        else
            for_each_named(step, collapse_recursion);
        break;
    case PTOP_COLLAPSE_FUNCTION_SUBTREE:
        if ((at = first_named(step)) != NOT_FOUND)
            remove_between(step, at + 1, depth(step));
        break;
    case PTOP_MARKER_SEARCH:
        keep_if(step, is_in_marker(step));
        break;
    case PTOP_OUTSIDE_MARKER:
        keep_if(step, !is_in_marker(step));
        break;
    case PTOP_FUNCTION_INCLUDE:
        keep_if(step, first_named(step) != NOT_FOUND);
        break;
    case PTOP_STACK_PREFIX:
        keep_if(step, starts_with_path(*step));
        break;
    case PTOP_STACK_SUFFIX:
        keep_if(step, is_named(step, depth(step) - 1, 0));
        break;
    case PTOP_MERGE_INLINED:
        remove_each(step, is_merged_inline);
        break;
    case PTOP_TRANSFORM_COUNT:
        break;
    }
}

static bool mentions(const struct step *step, const char *term) {
    const struct ptop_profile *profile = step->profile;
    for (int at = 0; at < depth(step); at++) {
        ptop_function_id id = step->sample->functions[at];
        const char *const texts[] = {ptop_function_name(profile, id),
                                     ptop_function_library(profile, id), file_of(profile, id)};
        for (size_t i = 0; i < PTOP_COUNT(texts); i++)
            if (is_pattern(term) ? matches_pattern(texts[i], term)
                                 : strcasestr(texts[i], term) != NULL)
                return true;
    }
    return false;
}

static ptop_function_id made_function(const struct ptop_profile *profile, uint32_t flag,
                                      const char *name, const char *library) {
    for (ptop_function_id id = {1}; id.i < profile->functions.len; id.i++)
        if ((profile->functions.at[id.i].flags & flag) &&
            !strcmp(ptop_function_name(profile, id), name) &&
            (!library || !strcmp(ptop_function_library(profile, id), library)))
            return id;
    return (ptop_function_id){0};
}

static ptop_function_id root_of(const struct ptop_profile *profile, const struct ptop_query *query,
                                const struct naive_sample *sample) {
    if (strcmp(query->split_by, "label:tenant") == 0)
        return made_function(profile, PTOP_FUNCTION_ROOT,
                             sample->tenant ? sample->tenant : "[no tenant]", "");
    const struct ptop_thread *thread = &profile->threads.at[sample->thread.i];
    if (strcmp(query->split_by, "process") == 0)
        return made_function(
            profile, PTOP_FUNCTION_ROOT,
            ptop_string(profile, thread->process_name.i ? thread->process_name : thread->pid), "");
    char library[MAX_NAME];
    snprintf(library, sizeof library, "tid %s", ptop_string(profile, thread->tid));
    return made_function(profile, PTOP_FUNCTION_ROOT, ptop_string(profile, thread->name), library);
}

static void put_root_back(struct naive_sample *sample, ptop_function_id root) {
    if (!root.i || !sample->depth || sample->functions[0].i == root.i)
        return;
    naive_reverse(sample);
    sample->functions[sample->depth] = root;
    sample->categories[sample->depth].i = 0;
    sample->is_inlined[sample->depth++] = false;
    naive_reverse(sample);
}

static bool is_bare_root(const struct step *step) {
    return depth(step) == 1 && is_root_at(step, 0);
}

/* The terms for one label: any of those with "=", and none of those with "!=". */
static bool passes_terms(const struct ptop_query *query, const char *key, const char *value) {
    bool is_asked = false, is_wanted = false;
    for (uint32_t i = 0; i < query->labels.len; i++) {
        const char *term = query->labels.at[i], *wanted = strchr(term, '=') + 1;
        if (strncmp(term, key, strlen(key)) != 0)
            continue;
        const bool matches =
            value && (is_pattern(wanted) ? matches_pattern(value, wanted) : !strcmp(value, wanted));
        TRY(!(strchr(term, '!') && matches));
        is_asked |= !strchr(term, '!');
        is_wanted |= matches;
    }
    return is_wanted || !is_asked;
}

static bool is_library_at(const struct step *step, int at) {
    return is_library(step->profile, step->sample->functions[at]);
}

static void charge_own_code(const struct step *step) {
    bool has_own_code = false;
    for (int at = 0; at < depth(step); at++)
        has_own_code |= !is_library_at(step, at) && !is_root_at(step, at);
    if (has_own_code)
        remove_each(step, is_library_at);
}

static bool repeats_caller(const struct step *step, int at) {
    return at > 0 && step->sample->functions[at].i == step->sample->functions[at - 1].i;
}

static void group(const struct step *step, enum ptop_grouping by) {
    static const uint32_t flags[] = {0, PTOP_FUNCTION_FILE, PTOP_FUNCTION_LIBRARY,
                                     PTOP_FUNCTION_PACKAGE};
    const struct ptop_profile *profile = step->profile;
    for (int at = 0; at < depth(step); at++) {
        ptop_function_id *id = &step->sample->functions[at];
        const ptop_function_id member = *id;
        if (!is_root_at(step, at))
            *id = made_function(profile, flags[by], group_of(profile, member, by), NULL);
    }
    remove_each(step, repeats_caller);
}

void naive_filter(const struct ptop_profile *profile, const struct ptop_query *query,
                  struct naive_sample *sample) {
    const ptop_function_id root =
        query->split_by ? root_of(profile, query, sample) : (ptop_function_id){0};
    put_root_back(sample, root);
    for (uint32_t i = 0; sample->depth && i < query->transforms.len; i++) {
        const struct ptop_transform *it = &query->transforms.at[i];
        const struct step step = {profile, it->implementation, it->own_code || query->own_code,
                                  split(it->argument, ";"), sample};
        const bool was_bare = is_bare_root(&step);
        transform(&step, it->kind);
        if (!was_bare && it->kind != PTOP_COLLAPSE_FUNCTION_SUBTREE &&
            it->kind != PTOP_FOCUS_SUBTREE_INVERTED)
            keep_if(&step, !is_bare_root(&step));
        put_root_back(sample, root);
    }
    struct step step = {profile, query->implementation, false,
                        split(query->search ? query->search : "", ", "), sample};
    keep_if(&step, passes_terms(query, "tenant", sample->tenant) &&
                       passes_terms(query, "state", sample->state));
    if (query->hide_idle && sample->depth)
        keep_if(&step, !has_category(&step, depth(&step) - 1, "Idle"));
    const bool was_bare = is_bare_root(&step);
    remove_each(&step, is_hidden);
    keep_if(&step, was_bare || !is_bare_root(&step));
    for (int term = 0; term < step.names.count; term++)
        keep_if(&step, mentions(&step, step.names.at[term]));
    if (query->own_code)
        charge_own_code(&step);
    if (query->group_by)
        group(&step, query->group_by);
}

bool naive_in_scope(const struct ptop_profile *profile, const struct ptop_query *query,
                    const struct naive_sample *sample) {
    bool on_thread = query->threads.len == 0;
    for (uint32_t i = 0; i < query->threads.len; i++)
        on_thread |= query->threads.at[i][1] == (char)('0' + sample->thread.i);
    int64_t time = sample->time - profile->extent.start;
    const char *measure = ptop_string(profile, profile->measures.at[sample->measure.i].name);
    return on_thread && strcmp(measure, query->measure) == 0 &&
           (!query->has_range || (query->range.start <= time && time < query->range.end));
}

void naive_reverse(struct naive_sample *sample) {
    struct naive_sample before = *sample;
    for (uint32_t i = 0; i < sample->depth; i++) {
        sample->functions[i] = before.functions[sample->depth - 1 - i];
        sample->categories[i] = before.categories[sample->depth - 1 - i];
        sample->is_inlined[i] = before.is_inlined[sample->depth - 1 - i];
    }
}
