#include "core/query/functions/own_code.h"

#include <stdlib.h>

#include "core/base/progress.h"
#include "core/query/functions/library_rules.h"
#include "core/query/search.h"

static const char task[] = "finding the program's own code";

bool ptop_owners_add_rule(struct ptop_profile *profile, struct ptop_text term,
                          enum ptop_owner owner, struct ptop_error *err) {
    struct ptop_derived *derived = &profile->derived;
    TRY(PTOP_RESERVE(&derived->owner_rules, (size_t)derived->owner_rules.len + 1, err));
    char *copy = ptop_text_copy(term, err);
    TRY(copy);
    derived->owner_rules.at[derived->owner_rules.len++] = (struct ptop_owner_rule){copy, owner};
    derived->owners.len = derived->classified_locations = 0;
    return true;
}

/* Many functions share a file or a library, so each of those names is judged once. */
enum answer { UNASKED, NO, YES };

struct classifier {
    const struct ptop_profile *profile;
    uint8_t *of_file;    /* by string: an enum answer */
    uint8_t *of_library; /* by resource */
    bool is_go_program;
};

static bool ask_once(uint8_t *answer, bool (*rule)(const char *), const char *text) {
    if (*answer == UNASKED)
        *answer = rule(text) ? YES : NO;
    return *answer == YES;
}

static bool is_library(const struct classifier *classifier, ptop_function_id id) {
    const struct ptop_profile *profile = classifier->profile;
    const struct ptop_function *function = &profile->functions.at[id.i];
    const char *file = ptop_string(profile, function->file);
    const struct ptop_text name = ptop_string_text(profile, function->name);
    if (function->flags & PTOP_FUNCTION_ROOT)
        return false;
    if (function->flags & PTOP_FUNCTION_FILE)
        return ptop_is_library_file(name.at);
    if (function->flags & PTOP_FUNCTION_LIBRARY)
        return ptop_is_library_code(profile, profile->resources.at[function->resource.i].stand_in);
    if (function->flags & PTOP_FUNCTION_PACKAGE)
        return ptop_is_library_package(name, classifier->is_go_program);
    /* A script may name the interpreter as its library. */
    if (!(function->flags & PTOP_FUNCTION_JS) &&
        ask_once(&classifier->of_library[function->resource.i], ptop_is_runtime_binary,
                 ptop_function_library(profile, id)))
        return true;
    return ask_once(&classifier->of_file[function->file.i], ptop_is_library_file, file) ||
           ptop_is_library_name(name, ptop_string_text(profile, function->file),
                                classifier->is_go_program);
}

static bool is_go_program(const struct ptop_profile *profile) {
    static const char *const signs[] = {"runtime.goexit", "runtime.main", "runtime.mallocgc",
                                        "runtime.mcall", "runtime.goexit.abi0"};
    for (size_t i = 0; i < PTOP_COUNT(signs); i++)
        if (ptop_strings_find(&profile->strings, ptop_text_of(signs[i]), &(ptop_string_id){0}))
            return true;
    return false;
}

static bool apply_built_in_rules(const struct ptop_profile *profile, uint32_t first,
                                 uint8_t *owners, struct ptop_error *err) {
    struct classifier classifier = {.profile = profile, .is_go_program = is_go_program(profile)};
    bool ok = PTOP_NEW(classifier.of_file, profile->strings.texts.len, err) &&
              PTOP_NEW(classifier.of_library, profile->resources.len, err);
    for (ptop_function_id id = {first}; ok && id.i < profile->functions.len; id.i++) {
        ok = ptop_progress_check_at(task, id.i, profile->functions.len, err);
        owners[id.i] = is_library(&classifier, id) ? PTOP_LIBRARY_CODE : PTOP_PROBABLY_OWN;
    }
    free(classifier.of_file);
    free(classifier.of_library);
    return ok;
}

static bool apply_rule(const struct ptop_profile *profile, struct ptop_owner_rule rule,
                       uint32_t first, uint8_t *owners, struct ptop_error *err) {
    struct ptop_term term;
    TRY(ptop_term_compile(profile, ptop_text_of(rule.term), &term, err));
    for (ptop_function_id id = {first}; id.i < profile->functions.len; id.i++) {
        ptop_progress_report_at(task, id.i, profile->functions.len);
        if (ptop_term_matches(&term, id))
            owners[id.i] = (uint8_t)rule.owner;
    }
    ptop_term_free(&term);
    return true;
}

static bool classify_functions(struct ptop_profile *profile, struct ptop_error *err) {
    struct ptop_derived *derived = &profile->derived;
    const uint32_t first = derived->owners.len;
    TRY(PTOP_RESERVE(&derived->owners, profile->functions.len, err) &&
        apply_built_in_rules(profile, first, derived->owners.at, err));
    for (uint32_t i = 0; i < derived->owner_rules.len; i++)
        TRY(apply_rule(profile, derived->owner_rules.at[i], first, derived->owners.at, err));
    derived->owners.len = profile->functions.len;
    return true;
}

static uint32_t category_named(const struct ptop_profile *profile, const char *name) {
    ptop_string_id id;
    return ptop_strings_find(&profile->strings, ptop_text_of(name), &id)
               ? ptop_map_get(&profile->category_index, id.i)
               : 0;
}

static void suspect(uint8_t *owner) {
    if (*owner == PTOP_PROBABLY_OWN)
        *owner = PTOP_LIBRARY_CODE;
}

/* Only a location knows the path of its binary, and the category that an importer gave it. */
static bool classify_locations(struct ptop_profile *profile, struct ptop_error *err) {
    struct ptop_derived *derived = &profile->derived;
    const uint32_t system = category_named(profile, PTOP_SYSTEM_CATEGORY);
    const uint32_t kernel = category_named(profile, PTOP_KERNEL_CATEGORY);
    /* Where Java's methods have a category, the generated code that is left is the JVM's stubs. */
    const uint32_t stubs = category_named(profile, "Java") ? category_named(profile, "JIT") : 0;
    uint8_t *of_binary;
    TRY(PTOP_NEW(of_binary, profile->libraries.len, err));
    for (uint32_t i = derived->classified_locations; i < profile->locations.len; i++) {
        ptop_progress_report_at(task, i, profile->locations.len);
        const struct ptop_location *location = &profile->locations.at[i];
        const uint32_t category = location->category.i, binary = location->library.i;
        if (!(category && (category == system || category == kernel || category == stubs)) &&
            !ask_once(&of_binary[binary], ptop_is_installed_binary,
                      ptop_string(profile, profile->libraries.at[binary].path)))
            continue;
        const struct ptop_function *function = &profile->functions.at[location->function.i];
        if (function->flags & PTOP_FUNCTION_JS)
            continue;
        suspect(&derived->owners.at[location->function.i]);
        if (function->resource.i)
            suspect(&derived->owners.at[profile->resources.at[function->resource.i].stand_in.i]);
    }
    derived->classified_locations = profile->locations.len;
    free(of_binary);
    return true;
}

bool ptop_owners_classify(struct ptop_profile *profile, struct ptop_error *err) {
    const struct ptop_derived *derived = &profile->derived;
    return (derived->owners.len == profile->functions.len || classify_functions(profile, err)) &&
           (derived->classified_locations == profile->locations.len ||
            classify_locations(profile, err));
}
