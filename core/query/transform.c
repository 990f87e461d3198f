#include "core/query/transform.h"

#include "core/base/array.h"
#include "core/base/suggest.h"

#define AS_ROW(id, name, argument, ...) [PTOP_##id] = {name, PTOP_ARGUMENT_##argument, __VA_ARGS__},
const struct ptop_transform_info ptop_transform_table[PTOP_TRANSFORM_COUNT] = {
    PTOP_TRANSFORMS(AS_ROW)};

static const char *const implementation_names[] = {"combined", "js", "native"};

const char *ptop_implementation_name(enum ptop_implementation implementation) {
    return implementation_names[implementation];
}

bool ptop_implementation_parse(struct ptop_text text, enum ptop_implementation *out) {
    if (ptop_text_is(text, "cpp"))
        text = ptop_text_of(implementation_names[PTOP_NATIVE]);
    for (size_t i = 0; i < PTOP_COUNT(implementation_names); i++) {
        if (ptop_text_is(text, implementation_names[i])) {
            *out = (enum ptop_implementation)i;
            return true;
        }
    }
    return false;
}

static const char expected_form[] =
    "NAME=ARGUMENT, where @js or @native, and @own, may follow NAME";
static const char form_hint[] = "ptop --help lists the transforms.";

static bool find_kind(struct ptop_text name, enum ptop_transform_kind *out,
                      struct ptop_error *err) {
    struct ptop_suggestions nearest = {.wanted = name};
    for (size_t i = 0; i < PTOP_TRANSFORM_COUNT; i++) {
        *out = (enum ptop_transform_kind)i;
        if (ptop_text_is(name, ptop_transform_table[i].name))
            return true;
        ptop_suggestions_consider(&nearest, ptop_text_of(ptop_transform_table[i].name));
    }
    ptop_error_set(err, PTOP_E_QUERY, expected_form, form_hint, "no transform is named \"%.*s\"",
                   PTOP_TEXT_ARG(name));
    ptop_suggestions_offer(&nearest, err);
    return false;
}

bool ptop_transform_parse(struct ptop_text text, struct ptop_transform *out,
                          struct ptop_error *err) {
    struct ptop_text head = {"", 0}, name = {"", 0};
    ptop_text_split(&text, '=', &head);
    *out = (struct ptop_transform){.own_code = ptop_text_strip_suffix(&head, "@own")};
    ptop_text_split(&head, '@', &name);
    TRY(find_kind(name, &out->kind, err));
    if (head.at && !ptop_implementation_parse(head, &out->implementation))
        return PTOP_FAIL(err, PTOP_E_QUERY, expected_form, form_hint,
                         "\"@%.*s\" is neither @js nor @native", PTOP_TEXT_ARG(head));
    const struct ptop_transform_info *info = &ptop_transform_table[out->kind];
    if (info->argument == PTOP_ARGUMENT_NONE && text.len)
        return PTOP_FAIL(err, PTOP_E_QUERY, "the name by itself", form_hint, "%s takes no argument",
                         info->name);
    if (info->argument != PTOP_ARGUMENT_NONE && !text.len)
        return PTOP_FAIL(err, PTOP_E_QUERY, expected_form, form_hint,
                         "%s needs an argument, as in %s=%s", info->name, info->name,
                         info->placeholder);
    out->argument = ptop_text_copy(text.len ? text : ptop_text_of(""), err);
    return out->argument != NULL;
}

bool ptop_transform_spell(const struct ptop_transform *transform, struct ptop_buffer *out,
                          struct ptop_error *err) {
    const bool steered = transform->implementation != PTOP_COMBINED;
    const struct ptop_transform_info *info = &ptop_transform_table[transform->kind];
    return ptop_buffer_printf(out, err, "%s%s%s%s%s%s", info->name, steered ? "@" : "",
                              steered ? implementation_names[transform->implementation] : "",
                              transform->own_code ? "@own" : "",
                              info->argument == PTOP_ARGUMENT_NONE ? "" : "=", transform->argument);
}

bool ptop_transform_equal(const struct ptop_transform *a, const struct ptop_transform *b) {
    return a->kind == b->kind && a->implementation == b->implementation &&
           a->own_code == b->own_code && strcmp(a->argument, b->argument) == 0;
}
