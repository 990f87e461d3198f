#include "core/compare/compare_query.h"

#include "core/model/measures.h"
#include "core/query/scope.h"
#include "core/query/threads.h"

static bool has_thread(const struct ptop_profile *profile, const char *selector) {
    for (ptop_thread_id thread = {0}; thread.i < profile->threads.len; thread.i++)
        if (ptop_thread_matches(profile, thread, selector))
            return true;
    return false;
}

static bool has_namesake(const struct ptop_profile *other, const char *selector,
                         struct ptop_text name) {
    for (ptop_thread_id thread = {0}; thread.i < other->threads.len; thread.i++)
        if (ptop_text_equal(ptop_string_text(other, other->threads.at[thread.i].name), name) &&
            ptop_thread_matches(other, thread, selector))
            return true;
    return false;
}

static bool fit_selector(const struct ptop_profile *own, const struct ptop_profile *other,
                         const char *selector, struct ptop_query *out, struct ptop_error *err) {
    const uint32_t before = out->threads.len;
    const uint32_t candidates = has_thread(own, selector) ? 0 : own->threads.len;
    for (ptop_thread_id thread = {0}; thread.i < candidates; thread.i++)
        if (has_namesake(other, selector, ptop_string_text(own, own->threads.at[thread.i].name)))
            TRY(ptop_thread_select(own, thread, out, err));
    return out->threads.len > before || ptop_query_set(out, PTOP_OPTION_THREAD, selector, err);
}

static bool default_measure(const struct ptop_profile *profile, const char **out,
                            struct ptop_error *err) {
    struct ptop_scope scope;
    TRY(ptop_scope_resolve(profile, &(struct ptop_query){0}, &scope, err));
    *out = ptop_string(profile, scope.measure.name);
    ptop_scope_free(&scope);
    return true;
}

static bool fit_measure(const struct ptop_profile *own, const struct ptop_profile *other,
                        struct ptop_query *query, struct ptop_error *err) {
    if (query->measure) {
        if (!ptop_has_measure(own, query->measure) && ptop_has_measure(other, query->measure))
            ptop_query_clear(query, PTOP_OPTION_MEASURE);
        return true;
    }
    const char *own_default, *other_default;
    TRY(default_measure(own, &own_default, err) && default_measure(other, &other_default, err));
    if (ptop_has_measure(own, other_default) && !ptop_has_measure(other, own_default))
        return ptop_query_set(query, PTOP_OPTION_MEASURE, other_default, err);
    return true;
}

bool ptop_compare_query(const struct ptop_profile *own, const struct ptop_profile *other,
                        const struct ptop_query *query, struct ptop_query *out,
                        struct ptop_error *err) {
    TRY(ptop_query_copy(query, out, err));
    ptop_query_clear(out, PTOP_OPTION_THREAD);
    bool ok = fit_measure(own, other, out, err);
    for (uint32_t i = 0; ok && i < query->threads.len; i++)
        ok = fit_selector(own, other, query->threads.at[i], out, err);
    if (!ok)
        ptop_query_free(out);
    return ok;
}
