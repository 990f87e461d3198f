#include "tests/support/naive_query.h"

#include <stdio.h>

enum { NOT_FOUND = -1, MAX_NAMES = NAIVE_MAX_DEPTH, MAX_NAME = 64 };

struct names {
    int count;
    char at[MAX_NAMES][MAX_NAME];
};

/* One transform at work on one sample. */
struct step {
    const struct ptop_profile *profile;
    enum ptop_implementation implementation;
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

static bool has_name(const struct ptop_profile *profile, ptop_function_id function,
                     const char *name) {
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
    if (step->implementation == PTOP_JS)
        return !(function->flags & (PTOP_FUNCTION_JS | PTOP_FUNCTION_RELEVANT_FOR_JS));
    return step->implementation == PTOP_NATIVE && (function->flags & PTOP_FUNCTION_JS || is_jit);
}

static void remove_between(const struct step *step, int from, int to) {
    struct naive_sample *sample = step->sample;
    for (int i = to; i < depth(step); i++) {
        sample->functions[from + i - to] = sample->functions[i];
        sample->categories[from + i - to] = sample->categories[i];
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

/* Where the last name of the path matched. */
static int match_path(const struct step *step) {
    for (int at = 0, name = 0; at < depth(step); at++) {
        if (is_named(step, at, name)) {
            if (++name == step->names.count)
                return at;
        } else if (!is_hidden(step, at)) {
            break;
        }
    }
    return NOT_FOUND;
}

static int innermost_self(const struct step *step) {
    int at = depth(step) - 1;
    for (; at >= 0 && !is_named(step, at, 0); at--)
        if (!is_hidden(step, at))
            return NOT_FOUND;
    return at;
}

static bool starts_with_path(const struct step *step) {
    for (int at = 0; at < step->names.count; at++)
        TRY(at < depth(step) && is_named(step, at, at));
    return true;
}

static void collapse_recursion(const struct step *step, ptop_function_id function) {
    int first = NOT_FOUND, last = NOT_FOUND;
    for (int at = 0; at < depth(step); at++) {
        if (step->sample->functions[at].i == function.i) {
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
            remove_between(step, at, at + 1);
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
        keep_if(step, starts_with_path(step));
        break;
    case PTOP_STACK_SUFFIX:
        keep_if(step, is_named(step, depth(step) - 1, 0));
        break;
    case PTOP_TRANSFORM_COUNT:
        break;
    }
}

static bool mentions(const struct step *step, const char *term) {
    const struct ptop_profile *profile = step->profile;
    for (int at = 0; at < depth(step); at++) {
        ptop_function_id id = step->sample->functions[at];
        if (strcasestr(ptop_function_name(profile, id), term) ||
            strcasestr(ptop_function_library(profile, id), term) ||
            strcasestr(ptop_string(profile, profile->functions.at[id.i].file), term))
            return true;
    }
    return false;
}

void naive_filter(const struct ptop_profile *profile, const struct ptop_query *query,
                  struct naive_sample *sample) {
    for (uint32_t i = 0; sample->depth && i < query->transforms.len; i++) {
        const struct ptop_transform *it = &query->transforms.at[i];
        transform(&(struct step){profile, it->implementation, split(it->argument, ";"), sample},
                  it->kind);
    }
    struct step step = {profile, query->implementation,
                        split(query->search ? query->search : "", ", "), sample};
    if (query->hide_idle && sample->depth)
        keep_if(&step, !has_category(&step, depth(&step) - 1, "Idle"));
    remove_each(&step, is_hidden);
    for (int term = 0; term < step.names.count; term++)
        keep_if(&step, mentions(&step, step.names.at[term]));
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
    }
}
