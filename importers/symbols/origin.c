#include "importers/symbols/origin.h"

#include "core/base/path.h"
#include "core/model/builder.h"
#include "importers/symbols/demangle.h"

bool ptop_intern_origin(struct ptop_profile *profile, enum ptop_origin origin,
                        ptop_category_id *out, struct ptop_error *err) {
    static const struct {
        const char *name;
        enum ptop_color color;
    } categories[] = {
        [PTOP_ORIGIN_OTHER] = {"Other", PTOP_COLOR_GREY},
        [PTOP_ORIGIN_PROGRAM] = {"Program", PTOP_COLOR_YELLOW},
        [PTOP_ORIGIN_SYSTEM] = {PTOP_SYSTEM_CATEGORY, PTOP_COLOR_BLUE},
        [PTOP_ORIGIN_KERNEL] = {PTOP_KERNEL_CATEGORY, PTOP_COLOR_ORANGE},
        [PTOP_ORIGIN_JIT] = {"JIT", PTOP_COLOR_GREEN},
        [PTOP_ORIGIN_IDLE] = {"Idle", PTOP_COLOR_FAINT},
        [PTOP_ORIGIN_PYTHON] = {"Python", PTOP_COLOR_CYAN},
        [PTOP_ORIGIN_JAVASCRIPT] = {"JavaScript", PTOP_COLOR_PURPLE},
        [PTOP_ORIGIN_JAVA] = {"Java", PTOP_COLOR_MAGENTA},
    };
    struct ptop_category category = {.color = categories[origin].color};
    return ptop_intern_string(profile, ptop_text_of(categories[origin].name), &category.name,
                              err) &&
           ptop_intern_category(profile, category, out, err);
}

/* A lone separator at the end belongs to the name, so that the name is never empty. */
static struct ptop_text name_of(struct ptop_text path) {
    const size_t start =
        path.len ? ptop_foreign_folder_length(ptop_text_slice(path, 0, path.len - 1)) : 0;
    return ptop_text_slice(path, start, path.len);
}

enum ptop_origin ptop_origin_of(struct ptop_text path, enum ptop_path_kind kind) {
    enum { IMPORTED = 1 << PTOP_PATH_IMPORTED, LOADED = 1 << PTOP_PATH_LOADED };
    static const struct {
        const char *prefix;
        bool of_name;
        enum ptop_origin origin;
        unsigned kinds;
    } rules[] = {
        {"[kernel", false, PTOP_ORIGIN_KERNEL, IMPORTED},
        {"[guest.kernel", false, PTOP_ORIGIN_KERNEL, IMPORTED},
        {"vmlinux", true, PTOP_ORIGIN_KERNEL, IMPORTED},
        {"/lib/modules/", false, PTOP_ORIGIN_KERNEL, IMPORTED},
        {"/usr/lib/modules/", false, PTOP_ORIGIN_KERNEL, IMPORTED},
        {"/tmp/perf-", false, PTOP_ORIGIN_JIT, IMPORTED},
        {"jitted-", true, PTOP_ORIGIN_JIT, IMPORTED},
        {"[JIT", false, PTOP_ORIGIN_JIT, IMPORTED},
        {"//anon", false, PTOP_ORIGIN_JIT, IMPORTED},
        {"[vdso", false, PTOP_ORIGIN_SYSTEM, IMPORTED},
        {"linux-vdso", false, PTOP_ORIGIN_SYSTEM, LOADED},
        {"/lib/", false, PTOP_ORIGIN_SYSTEM, IMPORTED | LOADED},
        {"/lib64/", false, PTOP_ORIGIN_SYSTEM, IMPORTED | LOADED},
        {"/usr/lib/", false, PTOP_ORIGIN_SYSTEM, IMPORTED | LOADED},
        {"/usr/lib64/", false, PTOP_ORIGIN_SYSTEM, IMPORTED | LOADED},
        {"/system/", false, PTOP_ORIGIN_SYSTEM, IMPORTED},
        {"/apex/", false, PTOP_ORIGIN_SYSTEM, IMPORTED},
        {"[", false, PTOP_ORIGIN_OTHER, IMPORTED},
    };
    struct ptop_text name = name_of(path);
    for (size_t i = 0; i < PTOP_COUNT(rules); i++)
        if ((rules[i].kinds & (1u << kind)) &&
            ptop_text_strip_prefix(rules[i].of_name ? &name : &path, rules[i].prefix))
            return rules[i].origin;
    return PTOP_ORIGIN_PROGRAM;
}

bool ptop_intern_binary(struct ptop_profile *profile, struct ptop_text path,
                        struct ptop_text build_id, struct ptop_binary_ids *out,
                        struct ptop_error *err) {
    *out = (struct ptop_binary_ids){0};
    ptop_text_strip_suffix(&path, " (deleted)");
    if (!path.len)
        return true;
    out->origin = ptop_origin_of(path, PTOP_PATH_IMPORTED);
    struct ptop_library library = {0};
    return ptop_intern_string(profile, name_of(path), &library.name, err) &&
           ptop_intern_string(profile, path, &library.path, err) &&
           ptop_intern_string(profile, build_id, &library.build_id, err) &&
           ptop_intern_library(profile, &library, &out->library, err) &&
           ptop_intern_resource(profile, library.name, PTOP_RESOURCE_LIBRARY, &out->resource, err);
}

bool ptop_intern_symbol(struct ptop_profile *profile, struct ptop_text symbol, ptop_string_id *out,
                        struct ptop_error *err) {
    TRY(ptop_intern_string(profile, symbol, out, err));
    const char *spelled = ptop_string(profile, *out);
    if (!ptop_is_mangled(spelled) && !ptop_is_half_demangled(spelled))
        return true;
    struct ptop_buffer plain = {0};
    const bool ok =
        ptop_demangle(spelled, &plain, err) &&
        (ptop_is_mangled(plain.at) ||
         (ptop_buffer_append(&plain, ptop_text_of(spelled + strcspn(spelled, "@")), err) &&
          ptop_intern_string(profile, ptop_buffer_text(&plain), out, err)));
    ptop_buffer_free(&plain);
    return ok;
}

bool ptop_push_name(struct ptop_profile *profile, const char *name, enum ptop_origin origin,
                    ptop_stack_id *stack, struct ptop_error *err) {
    struct ptop_function function = {.flags = ptop_origin_flags(origin)};
    struct ptop_location location = {0};
    ptop_location_id id;
    return ptop_intern_string(profile, ptop_text_of(name), &function.name, err) &&
           ptop_intern_function(profile, &function, &location.function, err) &&
           ptop_intern_origin(profile, origin, &location.category, err) &&
           ptop_intern_location(profile, &location, &id, err) &&
           ptop_intern_stack(profile, *stack, id, stack, err);
}
