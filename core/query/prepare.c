#include "core/query/prepare.h"

#include <stdlib.h>

#include "core/base/progress.h"
#include "core/model/builder.h"
#include "core/query/functions/groups.h"
#include "core/query/functions/own_code.h"

static bool add_root(struct ptop_profile *profile, struct ptop_text name, ptop_resource_id resource,
                     struct ptop_error *err) {
    struct ptop_function root = {.resource = resource,
                                 .flags = PTOP_FUNCTION_STAND_IN | PTOP_FUNCTION_ROOT};
    ptop_function_id id;
    return ptop_intern_string(profile, name, &root.name, err) &&
           ptop_intern_function(profile, &root, &id, err) &&
           PTOP_PUSH(&profile->derived.roots, err, id);
}

/* The values of a key that occurs twice are joined by a comma, in their order. */
static bool spell_values(const struct ptop_profile *profile, uint32_t row, ptop_function_id none,
                         struct ptop_buffer *out, struct ptop_error *err) {
    const struct ptop_label *label = &profile->labels.at[row];
    const ptop_function_id earlier = profile->derived.roots.at[label->rest.i];
    const char *value = ptop_string(profile, label->value);
    out->len = 0;
    return (earlier.i == none.i ||
            ptop_buffer_printf(out, err, "%.1000s,", ptop_function_name(profile, earlier))) &&
           ptop_buffer_append(out, ptop_text_of(*value ? value : "[empty]"), err);
}

static bool make_label_roots(struct ptop_profile *profile, struct ptop_text key,
                             struct ptop_buffer *name, struct ptop_error *err) {
    struct ptop_derived *derived = &profile->derived;
    TRY(derived->roots.len ||
        (ptop_buffer_printf(name, err, "[no %.*s]", PTOP_TEXT_ARG(key)) &&
         add_root(profile, ptop_buffer_text(name), (ptop_resource_id){0}, err)));
    for (uint32_t row = derived->roots.len; row < profile->labels.len; row++) {
        TRY(ptop_progress_check_at("reading labels", row, profile->labels.len, err));
        const struct ptop_label *label = &profile->labels.at[row];
        const ptop_function_id earlier = derived->roots.at[label->rest.i];
        if (ptop_text_equal(ptop_string_text(profile, label->key), key))
            TRY(spell_values(profile, row, derived->roots.at[0], name, err) &&
                add_root(profile, ptop_buffer_text(name), (ptop_resource_id){0}, err));
        else
            TRY(PTOP_PUSH(&derived->roots, err, earlier));
    }
    return true;
}

struct identity {
    ptop_string_id name, number;
};

static struct identity identity_of(const struct ptop_thread *thread, enum ptop_split_kind kind) {
    struct identity identity = kind == PTOP_SPLIT_BY_THREAD
                                   ? (struct identity){thread->name, thread->tid}
                                   : (struct identity){thread->process_name, thread->pid};
    if (!identity.name.i)
        identity.name = identity.number;
    return identity;
}

#define SEVERAL UINT32_MAX

/* Maps each name to 1 more than the number that goes with it, or to SEVERAL. */
static bool find_namesakes(const struct ptop_profile *profile, enum ptop_split_kind kind,
                           struct ptop_map *out, struct ptop_error *err) {
    for (uint32_t i = 0; i < profile->threads.len; i++) {
        const struct identity identity = identity_of(&profile->threads.at[i], kind);
        uint32_t *known = ptop_map_slot(out, identity.name.i, err);
        TRY(known);
        *known = !*known || *known == identity.number.i + 1 ? identity.number.i + 1 : SEVERAL;
    }
    return true;
}

/* Threads often share a name. Their roots then differ in their library, which views show. */
static bool make_thread_roots(struct ptop_profile *profile, enum ptop_split_kind kind,
                              struct ptop_buffer *text, struct ptop_error *err) {
    const bool by_thread = kind == PTOP_SPLIT_BY_THREAD;
    struct ptop_map numbers = {0};
    bool ok = find_namesakes(profile, kind, &numbers, err);
    profile->derived.roots.len = 0;
    for (uint32_t i = 0; ok && i < profile->threads.len; i++) {
        const struct identity identity = identity_of(&profile->threads.at[i], kind);
        ptop_resource_id resource = {0};
        ptop_string_id number;
        text->len = 0;
        if (ptop_map_get(&numbers, identity.name.i) == SEVERAL)
            ok = ptop_buffer_printf(text, err, "%s %s", by_thread ? "tid" : "pid",
                                    ptop_string(profile, identity.number)) &&
                 ptop_intern_string(profile, ptop_buffer_text(text), &number, err) &&
                 ptop_intern_resource(profile, number, PTOP_RESOURCE_UNKNOWN, &resource, err);
        ok = ok && add_root(profile,
                            identity.name.i ? ptop_string_text(profile, identity.name)
                                            : ptop_text_of(by_thread ? "[thread]" : "[process]"),
                            resource, err);
    }
    ptop_map_free(&numbers);
    return ok;
}

static bool has_roots_for(const struct ptop_derived *derived, const struct ptop_query *query) {
    return derived->split && strcmp(derived->split, query->split_by) == 0;
}

static bool make_roots(struct ptop_profile *profile, const struct ptop_query *query,
                       struct ptop_error *err) {
    struct ptop_derived *derived = &profile->derived;
    if (!has_roots_for(derived, query)) {
        free(derived->split);
        derived->roots.len = 0;
        TRY(derived->split = ptop_text_copy(ptop_text_of(query->split_by), err));
    }
    const struct ptop_split split = ptop_query_split(query);
    struct ptop_buffer text = {0};
    const bool ok = split.kind == PTOP_SPLIT_BY_LABEL
                        ? make_label_roots(profile, split.key, &text, err)
                        : make_thread_roots(profile, split.kind, &text, err);
    ptop_buffer_free(&text);
    return ok;
}

bool ptop_query_needs_owners(const struct ptop_query *query) {
    for (uint32_t i = 0; i < query->transforms.len; i++)
        if (query->transforms.at[i].own_code)
            return true;
    return query->own_code;
}

bool ptop_query_prepare(struct ptop_profile *profile, const struct ptop_query *query,
                        struct ptop_error *err) {
    return (!query->split_by || make_roots(profile, query, err)) &&
           (query->group_by == PTOP_GROUP_BY_FUNCTION ||
            ptop_groups_make(profile, query->group_by, err)) &&
           (!ptop_query_needs_owners(query) || ptop_owners_classify(profile, err));
}

bool ptop_query_require_prepared(const struct ptop_profile *profile, const struct ptop_query *query,
                                 struct ptop_error *err) {
    const struct ptop_derived *derived = &profile->derived;
    const uint32_t functions = profile->functions.len;
    const uint32_t roots = ptop_query_split(query).kind == PTOP_SPLIT_BY_LABEL
                               ? profile->labels.len
                               : profile->threads.len;
    if ((!query->split_by || (has_roots_for(derived, query) && derived->roots.len == roots)) &&
        (query->group_by == PTOP_GROUP_BY_FUNCTION ||
         derived->groups[query->group_by].len == functions) &&
        (!ptop_query_needs_owners(query) || derived->owners.len == functions))
        return true;
    return PTOP_FAIL(err, PTOP_E_QUERY, "a call of ptop_query_prepare",
                     "This is a fault in ptop; please report it.",
                     "the profile was not prepared for the query");
}
