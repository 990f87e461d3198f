#include "importers/symbols/origin.h"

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
        [PTOP_ORIGIN_SYSTEM] = {"System libraries", PTOP_COLOR_BLUE},
        [PTOP_ORIGIN_KERNEL] = {"Kernel", PTOP_COLOR_ORANGE},
        [PTOP_ORIGIN_JIT] = {"JIT", PTOP_COLOR_GREEN},
        [PTOP_ORIGIN_IDLE] = {"Idle", PTOP_COLOR_FAINT},
    };
    struct ptop_category category = {.color = categories[origin].color};
    return ptop_intern_string(profile, ptop_text_of(categories[origin].name), &category.name,
                              err) &&
           ptop_intern_category(profile, category, out, err);
}

static enum ptop_origin origin_of(struct ptop_text path, struct ptop_text name) {
    static const struct {
        const char *prefix;
        bool of_name;
        enum ptop_origin origin;
    } rules[] = {
        {"[kernel", false, PTOP_ORIGIN_KERNEL},
        {"[guest.kernel", false, PTOP_ORIGIN_KERNEL},
        {"vmlinux", true, PTOP_ORIGIN_KERNEL},
        {"/lib/modules/", false, PTOP_ORIGIN_KERNEL},
        {"/usr/lib/modules/", false, PTOP_ORIGIN_KERNEL},
        {"/tmp/perf-", false, PTOP_ORIGIN_JIT},
        {"jitted-", true, PTOP_ORIGIN_JIT},
        {"[JIT", false, PTOP_ORIGIN_JIT},
        {"//anon", false, PTOP_ORIGIN_JIT},
        {"[vdso", false, PTOP_ORIGIN_SYSTEM},
        {"/lib/", false, PTOP_ORIGIN_SYSTEM},
        {"/lib64/", false, PTOP_ORIGIN_SYSTEM},
        {"/usr/lib/", false, PTOP_ORIGIN_SYSTEM},
        {"/usr/lib64/", false, PTOP_ORIGIN_SYSTEM},
        {"/system/", false, PTOP_ORIGIN_SYSTEM},
        {"/apex/", false, PTOP_ORIGIN_SYSTEM},
        {"[", false, PTOP_ORIGIN_OTHER},
    };
    for (size_t i = 0; i < PTOP_COUNT(rules); i++)
        if (ptop_text_strip_prefix(rules[i].of_name ? &name : &path, rules[i].prefix))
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
    size_t start = path.len - 1;
    while (start && path.at[start - 1] != '/' && path.at[start - 1] != '\\')
        start--;
    const struct ptop_text name = ptop_text_slice(path, start, path.len);
    out->origin = origin_of(path, name);
    struct ptop_library library = {0};
    return ptop_intern_string(profile, name, &library.name, err) &&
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
