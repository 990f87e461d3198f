#include "tui/config/styles.h"

#include "core/base/suggest.h"
#include "tui/config/words.h"

/* These names are promised to config files. */
static const struct {
    const char *name, *use;
} roles[ROLE_FILL] = {
    [ROLE_QUIET] = {"quiet", "Headings, rules and lesser text"},
    [ROLE_STRONG] = {"strong", "Titles and names that stand out"},
    [ROLE_ACCENT] = {"accent", "Keys, the current tab and notices"},
    [ROLE_CURSOR] = {"cursor", "The selected row or box"},
    [ROLE_MATCH] = {"match", "What a search found"},
    [ROLE_GOOD] = {"good", "A complete capture, and other good news"},
    [ROLE_WARNING] = {"warning", "Warnings"},
    [ROLE_BAD] = {"bad", "Errors, and frames over the budget"},
    [ROLE_ALARM] = {"alarm", "The badge of an incomplete capture"},
    [ROLE_INK + PTOP_COLOR_GREY] = {.name = "chart-grey"},
    [ROLE_INK + PTOP_COLOR_FAINT] = {.name = "chart-idle"},
    [ROLE_INK + PTOP_COLOR_RED] = {.name = "chart-red"},
    [ROLE_INK + PTOP_COLOR_ORANGE] = {.name = "chart-orange"},
    [ROLE_INK + PTOP_COLOR_YELLOW] = {.name = "chart-yellow"},
    [ROLE_INK + PTOP_COLOR_GREEN] = {.name = "chart-green"},
    [ROLE_INK + PTOP_COLOR_CYAN] = {.name = "chart-cyan"},
    [ROLE_INK + PTOP_COLOR_BLUE] = {.name = "chart-blue"},
    [ROLE_INK + PTOP_COLOR_PURPLE] = {.name = "chart-purple"},
    [ROLE_INK + PTOP_COLOR_MAGENTA] = {.name = "chart-magenta"},
    [ROLE_INK + PTOP_COLOR_BROWN] = {.name = "chart-brown"},
};

static bool find_role(struct ptop_text wanted, enum role *out, struct ptop_error *fault) {
    struct ptop_suggestions nearest = {.wanted = wanted};
    for (*out = 0; *out < ROLE_FILL; ++*out) {
        if (!roles[*out].name)
            continue;
        if (ptop_text_is(wanted, roles[*out].name))
            return true;
        ptop_suggestions_consider(&nearest, ptop_text_of(roles[*out].name));
    }
    (void)BAD_LINE(fault, "no role is named \"%.*s\"", PTOP_TEXT_ARG(wanted));
    ptop_suggestions_offer(&nearest, fault);
    return false;
}

static bool read_color(struct ptop_text word, short *out) {
    /* In the terminal's order, from TERMINAL_DEFAULT. */
    static const char *const names[] = {"default", "black",   "red",  "green", "yellow",
                                        "blue",    "magenta", "cyan", "white"};
    for (size_t i = 0; i < PTOP_COUNT(names); i++) {
        if (ptop_text_is(word, names[i])) {
            *out = (short)((int)i + TERMINAL_DEFAULT);
            return true;
        }
    }
    uint64_t number;
    TRY(ptop_text_to_u64(word, &number) && number <= UINT8_MAX);
    *out = (short)number;
    return true;
}

static attr_t attribute_named(struct ptop_text word) {
    static const struct {
        const char *name;
        attr_t attribute;
    } named[] = {
        {"bold", A_BOLD}, {"dim", A_DIM}, {"underline", A_UNDERLINE}, {"reverse", A_REVERSE}};
    for (size_t i = 0; i < PTOP_COUNT(named); i++)
        if (ptop_text_is(word, named[i].name))
            return named[i].attribute;
    return A_NORMAL;
}

static bool read_style(struct ptop_text words, struct style *out, struct ptop_error *fault) {
    *out = (struct style){A_NORMAL, TERMINAL_DEFAULT, TERMINAL_DEFAULT};
    struct ptop_text word;
    if (!words_take(&words, &word))
        return BAD_LINE(fault, "give the role a style, as in \"bold white on blue\"");
    bool has_color = false;
    do {
        if (attribute_named(word) != A_NORMAL) {
            out->attributes |= attribute_named(word);
        } else if (ptop_text_is(word, "on")) {
            if (!words_take(&words, &word) || !read_color(word, &out->background))
                return BAD_LINE(fault, "\"on\" needs a colour after it, such as blue or 0 to 255");
        } else if (!read_color(word, &out->foreground)) {
            return BAD_LINE(fault,
                            "\"%.*s\" is not a colour, such as blue or 0 to 255, nor bold, dim, "
                            "underline or reverse",
                            PTOP_TEXT_ARG(word));
        } else if (has_color) {
            return BAD_LINE(fault, "there are two colours: put \"on\" before the background");
        } else {
            has_color = true;
        }
    } while (words_take(&words, &word));
    return true;
}

bool styles_set(struct styles *styles, struct ptop_text role, struct ptop_text words,
                struct ptop_error *fault) {
    enum role id;
    struct style style;
    TRY(find_role(role, &id, fault) && read_style(words, &style, fault));
    styles->is_set[id] = true;
    styles->of[id] = style;
    return true;
}

void styles_apply(const struct styles *styles, struct theme *theme) {
    for (enum role role = 0; role < ROLE_FILL; role++)
        if (styles->is_set[role])
            theme_restyle(theme, role, styles->of[role]);
}

void styles_write_roff(FILE *out) {
    for (enum role role = 0; role < ROLE_INK; role++)
        if (roles[role].name)
            fprintf(out, ".It Cm %s\n%s.\n", roles[role].name, roles[role].use);
    fputs(".It Cm chart-*\nBars, boxes and names, by their usual colour:\n", out);
    for (enum role role = ROLE_INK; role < ROLE_FILL; role++)
        fprintf(out, ".Cm %s %c\n", roles[role].name, role + 1 < ROLE_FILL ? ',' : '.');
}
