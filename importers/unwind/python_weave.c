#include "importers/unwind/python_weave.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "core/python/layout.h"
#include "importers/symbols/origin.h"
#include "importers/unwind/python_items.h"
#include "importers/unwind/unwinder.h"

/* A Python call, or without a location an entry into the evaluator. */
struct ptop_python_link {
    ptop_location_id location;
    uint64_t anchor;
};

/* What a function of the interpreter's own binary is to a reader. */
enum role { NOT_YET_KNOWN, WORK, PLUMBING, UNNAMED, EVALUATOR };

static enum role role_of_name(const char *name) {
    /* These only pass a call on, and differ from build to build. */
    static const char *const plumbing[] = {"_PyEval_Eval*",
                                           "_PyEval_Vector*",
                                           "_PyEval_Frame*",
                                           "_PyEvalFrame*",
                                           "PyEval_Eval*",
                                           "_PyFrame_*",
                                           "_TAIL_CALL_*",
                                           "*_[Vv]ectorcall*",
                                           "*vectorcall_*",
                                           "*_FastCall*",
                                           "*Py*_Call",
                                           "*Py*_Call[FMNOP_]*",
                                           "_PyObject_MakeTpCall*",
                                           "PyCFunction_*",
                                           "cfunction_*",
                                           "call_function*",
                                           "call_unbound*",
                                           "call_method*",
                                           "do_call_core*",
                                           "function_code_fastcall*",
                                           "method_call*",
                                           "object_vacall*",
                                           "wrap_*",
                                           "wrapper*_call*",
                                           "slot_*",
                                           "type_call*",
                                           "gen_send*",
                                           "gen_iternext*",
                                           "_PyGen_Send*",
                                           "PyIter_*",
                                           "iternext*",
                                           "pymain_*",
                                           "*PyRun_*",
                                           "pyrun_*",
                                           "run_mod*",
                                           "run_eval_code_obj*",
                                           "Py_RunMain*",
                                           "thread_run*",
                                           "t_bootstrap*",
                                           "pythread_wrapper*"};
    if (fnmatch("_PyEval_EvalFrameDefault*", name, 0) == 0)
        return EVALUATOR;
    if (strstr(name, "+0x"))
        return UNNAMED;
    for (size_t i = 0; i < PTOP_COUNT(plumbing); i++)
        if (fnmatch(plumbing[i], name, 0) == 0)
            return PLUMBING;
    return WORK;
}

struct weaving {
    struct ptop_weaver *weaver;
    struct ptop_namer *namer;
    const struct ptop_walk *walk;
    const struct ptop_object *interpreter;
    uint32_t links; /* so many are still to be placed; the last of them is the outermost */
    ptop_stack_id stack;
    struct ptop_error *err;
};

static bool find_role(const struct weaving *weaving, ptop_location_id location, enum role *out) {
    const struct ptop_profile *profile = weaving->namer->profile;
    const ptop_function_id function = profile->locations.at[location.i].function;
    struct ptop_weaver *weaver = weaving->weaver;
    while (weaver->role_of_function.len <= function.i)
        TRY(PTOP_PUSH(&weaver->role_of_function, weaving->err, NOT_YET_KNOWN));
    uint8_t *role = &weaver->role_of_function.at[function.i];
    if (*role == NOT_YET_KNOWN)
        *role = (uint8_t)role_of_name(ptop_string(profile, profile->functions.at[function.i].name));
    *out = *role;
    return true;
}

/* That of its outermost function, in which any others are inlined. */
static bool find_site_role(const struct weaving *weaving, const struct ptop_site *site,
                           enum role *out) {
    const ptop_location_id *chain;
    *out = WORK;
    return !site->module.object || (ptop_site_chain(weaving->namer, site, &chain, weaving->err) &&
                                    find_role(weaving, *chain, out));
}

static bool push_site(struct weaving *weaving, const struct ptop_site *site) {
    if (!site->module.object || site->module.object != weaving->interpreter)
        return ptop_push_site(weaving->namer, weaving->walk, site, &weaving->stack, weaving->err);
    const ptop_location_id *chain;
    TRY(ptop_site_chain(weaving->namer, site, &chain, weaving->err));
    for (enum role role; chain->i; chain++)
        TRY(find_role(weaving, *chain, &role) &&
            (role != WORK || ptop_intern_stack(weaving->namer->profile, weaving->stack, *chain,
                                               &weaving->stack, weaving->err)));
    return true;
}

/* Places the outermost link, and the calls up to the next entry. */
static bool push_run(struct weaving *weaving) {
    const struct ptop_python_link *links = weaving->weaver->links.at;
    do {
        const ptop_location_id call = links[--weaving->links].location;
        TRY(!call.i || ptop_intern_stack(weaving->namer->profile, weaving->stack, call,
                                         &weaving->stack, weaving->err));
    } while (weaving->links && links[weaving->links - 1].location.i);
    return true;
}

static bool intern_call(struct ptop_weaver *weaver, struct ptop_profile *profile,
                        const struct ptop_python_item *item, struct ptop_function *function,
                        ptop_location_id *out, struct ptop_error *err) {
    struct ptop_buffer *text = &weaver->text;
    struct ptop_location location = {.line = item->line, .category = weaver->category};
    function->line = item->first_line;
    text->len = 0;
    TRY(item->file.width == 0 ||
        (ptop_python_item_file(item, text, err) &&
         ptop_intern_string(profile, ptop_buffer_text(text), &function->file, err)));
    text->len = 0;
    return ptop_python_item_name(item, text, err) &&
           ptop_intern_string(profile, ptop_buffer_text(text), &function->name, err) &&
           ptop_intern_function(profile, function, &location.function, err) &&
           ptop_intern_location(profile, &location, out, err);
}

static bool list_links(struct ptop_weaver *weaver, struct ptop_profile *profile,
                       const struct ptop_python_stack *python, struct ptop_error *err) {
    struct ptop_function function = {.flags = ptop_origin_flags(PTOP_ORIGIN_PYTHON)};
    weaver->links.len = 0;
    for (const struct ptop_python_item *item = NULL;
         (item = ptop_python_next_item(python, item)) && item->kind <= PTOP_PYTHON_ENTRY;) {
        struct ptop_python_link link = {0};
        TRY(weaver->category.i ||
            ptop_intern_origin(profile, PTOP_ORIGIN_PYTHON, &weaver->category, err));
        if (item->kind == PTOP_PYTHON_ENTRY)
            link.anchor = item->anchor;
        else
            TRY(intern_call(weaver, profile, item, &function, &link.location, err));
        TRY(PTOP_PUSH(&weaver->links, err, link));
    }
    return true;
}

/* Whether the address lies within the native frame of that site. */
static bool holds(const struct ptop_walk *walk, uint32_t site, uint64_t address) {
    return site + 1 < walk->sites.len && address >= walk->sites.at[site].sp &&
           address < walk->sites.at[site + 1].sp;
}

static bool is_anchored(const struct ptop_walk *walk, uint64_t anchor) {
    for (uint32_t site = 0; site < walk->sites.len; site++)
        if (holds(walk, site, anchor))
            return true;
    return false;
}

/* Finds the interpreter's binary, and counts the native calls of its evaluator. */
static bool survey(struct weaving *weaving, uint32_t *evaluators) {
    *evaluators = 0;
    for (uint32_t i = 0; i < weaving->walk->sites.len; i++) {
        const struct ptop_site *site = &weaving->walk->sites.at[i];
        enum role role;
        TRY(find_site_role(weaving, site, &role));
        *evaluators += role == EVALUATOR;
        weaving->interpreter = role == EVALUATOR ? site->module.object : weaving->interpreter;
    }
    return true;
}

/* Where one of the stacks lacks its root, the other has calls that cannot be paired. The Python
 * ones are placed first, and the native ones are left out. */
static bool pass_unpaired_root(struct weaving *weaving, bool lacks_python_root, uint32_t evaluators,
                               uint32_t *sites) {
    const struct ptop_python_link *links = weaving->weaver->links.at;
    const struct ptop_walk *walk = weaving->walk;
    uint32_t entries = 0;
    for (uint32_t i = 0; i < weaving->links; i++)
        entries += !links[i].location.i;
    if (links[weaving->links - 1].location.i)
        TRY(push_run(weaving));
    for (; !walk->is_complete && weaving->links; entries--) {
        const uint64_t anchor = links[weaving->links - 1].anchor;
        if (anchor ? is_anchored(walk, anchor) : entries <= evaluators)
            break;
        TRY(push_run(weaving));
    }
    /* The last native frame has no known end, so its entry counted as unpaired and is placed. */
    if (!walk->is_complete && *sites && weaving->links && links[weaving->links - 1].anchor) {
        enum role role;
        TRY(find_site_role(weaving, &walk->sites.at[*sites - 1], &role));
        *sites -= role == EVALUATOR;
        evaluators -= role == EVALUATOR;
    }
    for (enum role role; lacks_python_root && evaluators > entries; evaluators -= role == EVALUATOR)
        TRY(find_site_role(weaving, &walk->sites.at[--*sites], &role));
    return true;
}

/* Goes from the root towards the leaf, while the stacks agree. */
static bool weave(struct weaving *weaving, uint32_t sites, bool lacks_python_leaf, bool *has_leaf) {
    *has_leaf = false;
    while (sites-- > 0) {
        if (weaving->links == 0 && lacks_python_leaf)
            return true;
        const struct ptop_site *site = &weaving->walk->sites.at[sites];
        const uint64_t anchor =
            weaving->links ? weaving->weaver->links.at[weaving->links - 1].anchor : 0;
        enum role role;
        TRY(find_site_role(weaving, site, &role));
        /* A stripped binary has no name for the evaluator's rarely run part. */
        const bool is_entry =
            anchor ? holds(weaving->walk, sites, anchor) : weaving->links && role == EVALUATOR;
        if (is_entry ? role != EVALUATOR && role != UNNAMED : role == EVALUATOR)
            return true;
        TRY(is_entry ? push_run(weaving) : push_site(weaving, site));
    }
    *has_leaf = !lacks_python_leaf;
    return true;
}

static bool report(struct ptop_weaver *weaver, struct ptop_profile *profile,
                   const struct ptop_python_stack *python, struct ptop_error *err) {
    const uint16_t news = python->flags & (uint16_t)~weaver->reported_flags;
    weaver->reported_flags |= news;
    TRY(!(news & PTOP_PYTHON_IS_UNKNOWN) ||
        ptop_add_warning(profile, err,
                         "a Python process has only native frames: ptop reads CPython 3.%d to "
                         "3.%d, and this one is %s",
                         PTOP_OLDEST_PYTHON, PTOP_NEWEST_PYTHON,
                         python->minor < PTOP_OLDEST_PYTHON   ? "older"
                         : python->minor > PTOP_NEWEST_PYTHON ? "newer"
                                                              : "an unusual build"));
    return !(news & PTOP_PYTHON_IS_HIDDEN) ||
           ptop_add_warning(profile, err,
                            "a Python process has only native frames: reading its memory needs "
                            "sudo, or CAP_SYS_PTRACE");
}

bool ptop_weave_python(struct ptop_weaver *weaver, struct ptop_namer *namer,
                       const struct ptop_walk *walk, const struct ptop_python_stack *python,
                       struct ptop_woven *out, struct ptop_error *err) {
    struct ptop_profile *profile = namer->profile;
    TRY(report(weaver, profile, python, err) && list_links(weaver, profile, python, err));
    const bool lacks_root = python->flags & PTOP_PYTHON_LACKS_ROOT,
               lacks_leaf = python->flags & PTOP_PYTHON_LACKS_LEAF;
    out->has_leaf = true;
    if (weaver->links.len == 0 && !lacks_leaf)
        return ptop_name_walk(namer, walk, &out->stack, err);

    struct weaving weaving = {weaver, namer, walk, .links = weaver->links.len, .err = err};
    uint32_t evaluators, sites = walk->sites.len;
    TRY(survey(&weaving, &evaluators));
    TRY((walk->is_complete && !lacks_root) ||
        ptop_push_name(profile, PTOP_INCOMPLETE_STACK, PTOP_ORIGIN_OTHER, &weaving.stack, err));
    TRY(weaving.links == 0 || pass_unpaired_root(&weaving, lacks_root, evaluators, &sites));
    /* With no frame to go by, the stack ends where the evaluator is first called. */
    TRY(weave(&weaving, sites, lacks_leaf && weaver->links.len != 0, &out->has_leaf));
    TRY(out->has_leaf || weaver->links.len != 0 ||
        ptop_push_name(profile, "[unread Python frames]", PTOP_ORIGIN_PYTHON, &weaving.stack, err));
    out->stack = weaving.stack;
    return out->stack.i != 0 || ptop_name_walk(namer, walk, &out->stack, err);
}

void ptop_weaver_free(struct ptop_weaver *weaver) {
    free(weaver->links.at);
    free(weaver->role_of_function.at);
    ptop_buffer_free(&weaver->text);
}
