#include "importers/formats/pprof/prune.h"

#include <stdlib.h>

#include "core/base/pattern.h"
#include "core/model/builder.h"

enum { LONGEST_NAME = 4096 };

/* From Go's syntax to POSIX's, anchored at both ends. */
static bool translate(struct ptop_text rest, struct ptop_buffer *out, struct ptop_error *err) {
    TRY(ptop_buffer_printf(out, err, "^("));
    for (bool in_set = false; rest.len;) {
        struct ptop_text piece;
        if (!in_set && ptop_text_strip_prefix(&rest, "(?:")) {
            piece = ptop_text_of("(");
        } else if (ptop_text_strip_prefix(&rest, "\\d")) {
            piece = ptop_text_of(in_set ? "0-9" : "[0-9]");
        } else if (ptop_text_strip_prefix(&rest, "\\w")) {
            piece = ptop_text_of(in_set ? "[:alnum:]_" : "[[:alnum:]_]");
        } else {
            piece = ptop_text_slice(rest, 0, rest.at[0] == '\\' && rest.len > 1 ? 2 : 1);
            in_set = rest.at[0] == '[' || (in_set && rest.at[0] != ']');
            rest = ptop_text_slice(rest, piece.len, rest.len);
        }
        TRY(ptop_buffer_append(out, piece, err));
    }
    return ptop_buffer_printf(out, err, ")$");
}

static bool compile(struct ptop_text text, struct ptop_pattern *out, struct ptop_error *err) {
    if (!text.len || text.len > PTOP_LONGEST_PATTERN)
        return true;
    struct ptop_buffer posix = {0};
    const bool ok = translate(text, &posix, err) &&
                    ptop_pattern_compile_if_valid(ptop_buffer_text(&posix), out, err);
    ptop_buffer_free(&posix);
    return ok;
}

/* pprof matches a name without a leading dot and without its parameters. */
static struct ptop_text bare_name(struct ptop_text name) {
    ptop_text_strip_prefix(&name, ".");
    struct ptop_text rest = name;
    while (rest.len) {
        if (ptop_text_strip_prefix(&rest, "(anonymous namespace)") ||
            ptop_text_strip_prefix(&rest, "operator()"))
            continue;
        if (rest.at[0] == '(')
            break;
        rest = ptop_text_slice(rest, 1, rest.len);
    }
    return ptop_text_slice(name, 0, name.len - rest.len);
}

static bool matches(const struct ptop_pattern *pattern, struct ptop_text name) {
    char text[LONGEST_NAME + 1];
    TRY(pattern->is_compiled && name.len && name.len <= LONGEST_NAME);
    memcpy(text, name.at, name.len);
    text[name.len] = '\0';
    return ptop_pattern_matches(pattern, text);
}

bool ptop_pprof_find_dropped(const struct ptop_pprof_file *file, struct ptop_profile *profile,
                             bool **out, struct ptop_error *err) {
    const struct ptop_text whole = ptop_buffer_text(&file->bytes);
    struct ptop_text drop_text, keep_text;
    *out = NULL;
    TRY(ptop_pprof_string(file, file->numbers[PTOP_PPROF_PROFILE_DROP_FRAMES], whole, &drop_text,
                          err) &&
        ptop_pprof_string(file, file->numbers[PTOP_PPROF_PROFILE_KEEP_FRAMES], whole, &keep_text,
                          err));
    if (!drop_text.len)
        return true;
    struct ptop_pattern drop = {0}, keep = {0};
    bool ok = compile(drop_text, &drop, err) && compile(keep_text, &keep, err);
    if (ok && drop.is_compiled && (keep.is_compiled || !keep_text.len))
        ok = PTOP_NEW(*out, profile->functions.len, err);
    else
        ok =
            ok &&
            ptop_add_warning(
                profile, err,
                "drop_frames is not applied: it or keep_frames is not a pattern that ptop can use");
    for (uint32_t i = 1; *out && i < profile->functions.len; i++) {
        const struct ptop_text name =
            bare_name(ptop_string_text(profile, profile->functions.at[i].name));
        (*out)[i] = matches(&drop, name) && !matches(&keep, name);
    }
    ptop_pattern_free(&drop);
    ptop_pattern_free(&keep);
    return ok;
}
