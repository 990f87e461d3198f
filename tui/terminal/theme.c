#include "tui/terminal/theme.h"

#include <stdlib.h>

#include "core/query/functions/own_code.h"

enum { BLACK_OF_256 = 16 };

static const struct shades {
    short basic, ink, fill, other_fill; /* all but the first are of 256 */
} palette[PTOP_COLOR_COUNT] = {
    [PTOP_COLOR_GREY] = {TERMINAL_DEFAULT, 245, 250, 248},
    [PTOP_COLOR_FAINT] = {TERMINAL_DEFAULT, 242, 245, 244},
    [PTOP_COLOR_RED] = {COLOR_RED, 167, 210, 174},
    [PTOP_COLOR_ORANGE] = {COLOR_YELLOW, 172, 215, 179},
    [PTOP_COLOR_YELLOW] = {COLOR_YELLOW, 142, 221, 185},
    [PTOP_COLOR_GREEN] = {COLOR_GREEN, 71, 114, 108},
    [PTOP_COLOR_CYAN] = {COLOR_CYAN, 37, 116, 73},
    [PTOP_COLOR_BLUE] = {COLOR_BLUE, 68, 111, 110},
    [PTOP_COLOR_PURPLE] = {COLOR_MAGENTA, 134, 183, 140},
    [PTOP_COLOR_MAGENTA] = {COLOR_MAGENTA, 169, 218, 175},
    [PTOP_COLOR_BROWN] = {COLOR_YELLOW, 130, 180, 137},
};

static bool start_colors(void) {
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && *refusal) && has_colors() && start_color() == OK &&
           use_default_colors() == OK && COLORS >= 8 && COLOR_PAIRS >= ROLE_COUNT;
}

static void paint(struct theme *theme, enum role role, short foreground, short background) {
    init_pair((short)role, foreground, background);
    theme->look[role] = (attr_t)COLOR_PAIR((int)role);
}

static void paint_256(struct theme *theme, enum ptop_color color) {
    const struct shades *shades = &palette[color];
    paint(theme, role_in_color(ROLE_INK, color), shades->ink, TERMINAL_DEFAULT);
    paint(theme, role_in_color(ROLE_FILL, color), BLACK_OF_256, shades->fill);
    paint(theme, role_in_color(ROLE_OTHER_FILL, color), BLACK_OF_256, shades->other_fill);
}

static void paint_8(struct theme *theme, enum ptop_color color) {
    const short basic = palette[color].basic;
    const enum role fill = role_in_color(ROLE_FILL, color);
    paint(theme, role_in_color(ROLE_INK, color), basic, TERMINAL_DEFAULT);
    /* A grey fill would look like the cursor. */
    if (basic != TERMINAL_DEFAULT)
        paint(theme, fill, basic == COLOR_BLUE ? COLOR_WHITE : COLOR_BLACK, basic);
    theme->look[role_in_color(ROLE_OTHER_FILL, color)] = theme->look[fill];
}

/* In a pair of the role's own, so that restyling the ink leaves the role alone. */
static void tint(struct theme *theme, enum role role, enum ptop_color color, attr_t attributes) {
    const struct shades *shades = &palette[color];
    if (theme->colors == 256)
        paint(theme, role, shades->ink, TERMINAL_DEFAULT);
    else if (theme->colors && shades->basic != TERMINAL_DEFAULT)
        paint(theme, role, shades->basic, TERMINAL_DEFAULT);
    theme->look[role] |= attributes;
}

void theme_start(struct theme *theme) {
    *theme = (struct theme){.look = {A_NORMAL}};
    attr_t *look = theme->look;
    const bool colored = start_colors();
    /* A direct-colour terminal reads numbers above 7 as RGB. */
    const bool indexed = colored && COLORS == 256;
    theme->colors = indexed || (colored && COLORS == 16) ? COLORS : 8 * colored;
    for (enum ptop_color color = 0; color < PTOP_COLOR_COUNT; color++) {
        look[role_in_color(ROLE_FILL, color)] = A_UNDERLINE;
        look[role_in_color(ROLE_OTHER_FILL, color)] = A_UNDERLINE;
        if (indexed)
            paint_256(theme, color);
        else if (colored)
            paint_8(theme, color);
    }
    look[ROLE_STRONG] = A_BOLD;
    look[ROLE_CURSOR] = A_REVERSE;
    tint(theme, ROLE_QUIET, PTOP_COLOR_GREY, indexed ? A_NORMAL : A_DIM);
    tint(theme, ROLE_ACCENT, PTOP_COLOR_CYAN, A_BOLD);
    tint(theme, ROLE_MATCH, PTOP_COLOR_ORANGE, A_BOLD | A_UNDERLINE);
    tint(theme, ROLE_GOOD, PTOP_COLOR_GREEN, A_NORMAL);
    tint(theme, ROLE_WARNING, PTOP_COLOR_ORANGE, A_BOLD);
    tint(theme, ROLE_BAD, PTOP_COLOR_RED, A_BOLD);
    tint(theme, ROLE_ALARM, PTOP_COLOR_RED, A_BOLD | A_REVERSE);
}

static bool is_dark(short color) {
    enum { CUBE = 16, GREYS = 232, LAST_DARK_GREY = 242, BRIGHT_BLACK = 8 };
    if (color < CUBE)
        return color == COLOR_BLACK || color == COLOR_BLUE || color == BRIGHT_BLACK;
    if (color >= GREYS)
        return color <= LAST_DARK_GREY;
    const int red = (color - CUBE) / 36, green = (color - CUBE) / 6 % 6, blue = (color - CUBE) % 6;
    return 3 * red + 6 * green + blue < 15;
}

static void refill(struct theme *theme, enum ptop_color color, short background) {
    const enum role fill = role_in_color(ROLE_FILL, color);
    paint(theme, fill, is_dark(background) ? COLOR_WHITE : COLOR_BLACK, background);
    theme->look[role_in_color(ROLE_OTHER_FILL, color)] = theme->look[fill];
}

void theme_restyle(struct theme *theme, enum role role, struct style style) {
    const int highest = PTOP_MAX(style.foreground, style.background);
    if (highest == TERMINAL_DEFAULT) {
        theme->look[role] = style.attributes;
    } else if (highest < theme->colors) {
        paint(theme, role, style.foreground, style.background);
        theme->look[role] |= style.attributes;
        if (role >= ROLE_INK && style.foreground != TERMINAL_DEFAULT)
            refill(theme, (enum ptop_color)(role - ROLE_INK), style.foreground);
    }
}

/* These categories hold both the program's own code and that of its libraries. */
static bool is_mixed(const char *category) {
    static const char *const names[] = {"Program", "Python", "JavaScript", "Java",
                                        "JIT",     "Other",  "User",       ""};
    for (size_t i = 0; i < PTOP_COUNT(names); i++)
        if (strcmp(category, names[i]) == 0)
            return true;
    return false;
}

enum ptop_color theme_color_of(const struct ptop_profile *profile, ptop_function_id function,
                               ptop_category_id category) {
    enum { NONE_AND_ONE = 2, HUES = PTOP_COLOR_COUNT - PTOP_COLOR_RED };
    const uint32_t resource = profile->functions.at[function.i].resource.i;
    if (ptop_is_library_code(profile, function) && is_mixed(ptop_category_name(profile, category)))
        return PTOP_COLOR_BLUE;
    if (resource == 0 || profile->categories.len > NONE_AND_ONE)
        return profile->categories.at[category.i].color;
    const enum ptop_color hue = (enum ptop_color)(PTOP_COLOR_RED + resource % HUES);
    return hue == PTOP_COLOR_BLUE ? PTOP_COLOR_YELLOW : hue;
}
