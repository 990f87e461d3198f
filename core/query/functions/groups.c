#include "core/query/functions/groups.h"

#include "core/base/path.h"
#include "core/base/progress.h"
#include "core/model/builder.h"
#include "core/query/functions/name_words.h"

static const struct {
    const char *name, *of_none;
    uint32_t flag;
} groupings[PTOP_GROUPING_COUNT] = {
    [PTOP_GROUP_BY_FUNCTION] = {"function", "", 0},
    [PTOP_GROUP_BY_FILE] = {"file", "[no file]", PTOP_FUNCTION_FILE},
    [PTOP_GROUP_BY_LIBRARY] = {"library", "[no library]", PTOP_FUNCTION_LIBRARY},
    [PTOP_GROUP_BY_PACKAGE] = {"package", "[no package]", PTOP_FUNCTION_PACKAGE},
};

const char *ptop_grouping_name(enum ptop_grouping grouping) {
    return groupings[grouping].name;
}

bool ptop_grouping_parse(struct ptop_text text, enum ptop_grouping *out) {
    for (enum ptop_grouping each = PTOP_GROUP_BY_FUNCTION; each < PTOP_GROUPING_COUNT; each++) {
        if (ptop_text_is(text, groupings[each].name)) {
            *out = each;
            return true;
        }
    }
    return false;
}

enum ptop_grouping ptop_function_grouping(const struct ptop_profile *profile,
                                          ptop_function_id function) {
    for (enum ptop_grouping each = PTOP_GROUP_BY_FILE; each < PTOP_GROUPING_COUNT; each++)
        if (profile->functions.at[function.i].flags & groupings[each].flag)
            return each;
    return PTOP_GROUP_BY_FUNCTION;
}

static bool ends_in(struct ptop_text text, const char *suffix) {
    return ptop_text_strip_suffix(&text, suffix);
}

/* What follows the last occurrence of the marker; NULL if there is none. */
static const char *after_last(const char *path, const char *marker) {
    const char *after = NULL;
    for (const char *found; (found = strstr(after ? after : path, marker)) != NULL;)
        after = found + strlen(marker);
    return after;
}

/* An installed package goes by its name, and the program's own scripts by their folder. */
static struct ptop_text package_of_script(struct ptop_text file) {
    static const char *const stores[] = {"node_modules/", "site-packages/", "dist-packages/"};
    const char *start = NULL;
    for (size_t i = 0; !start && i < PTOP_COUNT(stores); i++)
        start = after_last(file.at, stores[i]);
    const char *version = start ? NULL : after_last(file.at, "/lib/python");
    if (version && strchr(version, '/'))
        start = strchr(version, '/') + 1;
    if (!start && strncmp(file.at, "node:", strlen("node:")) == 0)
        start = file.at;
    if (!start) {
        const size_t folder = ptop_foreign_folder_length(file);
        return folder > 1 ? ptop_text_slice(file, 0, folder - 1) : file;
    }
    struct ptop_text package = {start, strcspn(start, "/")};
    if (*start == '@' && start[package.len])
        package.len += 1 + strcspn(start + package.len + 1, "/");
    ptop_text_strip_suffix(&package, ".py");
    return package;
}

static bool is_capital(char c) {
    return c >= 'A' && c <= 'Z';
}

/* Go's "net/http.(*conn).serve", and Java's "java.util.HashMap.get" or "java/util/HashMap.get". */
static struct ptop_text package_of_dotted_name(struct ptop_text name, bool is_go) {
    /* What compilers append to a C function, and the ends of libraries' names. */
    static const char *const no_members[] = {"cold", "part.", "isra.",    "constprop.",
                                             "so",   "llvm.", "lto_priv."};
    const struct ptop_text path = {name.at, strcspn(name.at, "([ <+")};
    const size_t folder = ptop_foreign_folder_length(path);
    const char *dot = memchr(name.at + folder, '.', path.len - folder);
    for (size_t i = 0; dot && !is_go && i < PTOP_COUNT(no_members); i++)
        if (strncmp(dot + 1, no_members[i], strlen(no_members[i])) == 0 &&
            !(ptop_is_word_byte(dot[strlen(no_members[i])]) &&
              ptop_is_word_byte(dot[1 + strlen(no_members[i])])))
            dot = NULL;
    if (!dot)
        return ptop_text_slice(name, 0, 0);
    for (size_t at = folder; !is_go && at < path.len; at++) {
        const bool starts_part = at == folder || name.at[at - 1] == '.';
        if (starts_part && is_capital(name.at[at]) && memchr(name.at + at, '.', path.len - at))
            return ptop_text_slice(name, 0, at ? at - 1 : 0);
    }
    return ptop_text_slice(name, 0, (size_t)(dot - name.at));
}

static struct ptop_text package_of(const struct ptop_profile *profile, ptop_function_id id) {
    const struct ptop_function *function = &profile->functions.at[id.i];
    const struct ptop_text name = ptop_string_text(profile, function->name);
    const struct ptop_text file = ptop_string_text(profile, function->file);
    const bool is_of_jvm =
        ends_in(file, ".java") || ends_in(file, ".kt") || ends_in(file, ".scala");
    const bool is_script = (function->flags & PTOP_FUNCTION_JS) || ends_in(file, ".py") ||
                           ends_in(file, ".js") || ends_in(file, ".ts");
    if (file.len && is_script && !is_of_jvm)
        return package_of_script(file);
    struct ptop_text package = ptop_name_outer_scope(name);
    if (!package.len && !(function->flags & PTOP_FUNCTION_STAND_IN))
        package = package_of_dotted_name(name, ends_in(file, ".go") || ends_in(file, ".s"));
    /* C has no packages, and its libraries are the nearest thing. */
    return package.len ? package : ptop_text_of(ptop_function_library(profile, id));
}

struct ptop_text ptop_group_name(const struct ptop_profile *profile, ptop_function_id function,
                                 enum ptop_grouping grouping) {
    const struct ptop_function *row = &profile->functions.at[function.i];
    struct ptop_text name;
    if (grouping == ptop_function_grouping(profile, function))
        name = ptop_string_text(profile, row->name);
    else if (grouping == PTOP_GROUP_BY_FILE)
        name = ptop_string_text(profile, row->file);
    else if (grouping == PTOP_GROUP_BY_LIBRARY)
        name = ptop_string_text(profile, profile->resources.at[row->resource.i].name);
    else
        name = package_of(profile, function);
    return name.len ? name : ptop_text_of(groupings[grouping].of_none);
}

/* Resources of several types may share a name, and are one group. */
static ptop_resource_id first_of_its_name(const struct ptop_profile *profile, ptop_resource_id id) {
    const ptop_string_id name = profile->resources.at[id.i].name;
    for (uint32_t type = PTOP_RESOURCE_UNKNOWN; type <= PTOP_RESOURCE_URL; type++) {
        const uint32_t other = ptop_map_get(&profile->resource_index, ptop_pair(name.i, type));
        id.i = other && other < id.i ? other : id.i;
    }
    return name.i ? id : (ptop_resource_id){0};
}

static bool make_group(struct ptop_profile *profile, ptop_function_id member,
                       enum ptop_grouping grouping, ptop_function_id *out, struct ptop_error *err) {
    struct ptop_function group = {.flags = PTOP_FUNCTION_STAND_IN | groupings[grouping].flag};
    if (grouping == PTOP_GROUP_BY_LIBRARY)
        group.resource = first_of_its_name(profile, profile->functions.at[member.i].resource);
    return ptop_intern_string(profile, ptop_group_name(profile, member, grouping), &group.name,
                              err) &&
           ptop_intern_function(profile, &group, out, err);
}

/* Neighbours in the table mostly share their file and library, which saves a look-up. */
static bool shares_group_with_previous(const struct ptop_profile *profile, ptop_function_id id,
                                       enum ptop_grouping grouping) {
    const ptop_function_id previous = {id.i - 1};
    const struct ptop_function *rows = profile->functions.at;
    if (!previous.i || ptop_function_is_made(profile, previous) ||
        grouping == PTOP_GROUP_BY_PACKAGE)
        return false;
    return grouping == PTOP_GROUP_BY_FILE ? rows[previous.i].file.i == rows[id.i].file.i
                                          : rows[previous.i].resource.i == rows[id.i].resource.i;
}

bool ptop_groups_make(struct ptop_profile *profile, enum ptop_grouping grouping,
                      struct ptop_error *err) {
    struct ptop_derived *derived = &profile->derived;
    for (ptop_function_id id = {derived->groups[grouping].len}; id.i < profile->functions.len;
         id.i++) {
        TRY(ptop_progress_check_at("grouping functions", id.i, profile->functions.len, err));
        ptop_function_id group = id;
        if (id.i && !ptop_function_is_made(profile, id)) {
            if (shares_group_with_previous(profile, id, grouping))
                group = derived->groups[grouping].at[id.i - 1];
            else
                TRY(make_group(profile, id, grouping, &group, err));
        }
        TRY(PTOP_PUSH(&derived->groups[grouping], err, group));
    }
    return true;
}
