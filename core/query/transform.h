/* core/query/transform.h: the transforms and their text form, NAME[@js|@native][@own]=ARGUMENT.
 * A transform holds text, not ids, so one stack of them applies to any capture. */
#ifndef PTOP_CORE_QUERY_TRANSFORM_H
#define PTOP_CORE_QUERY_TRANSFORM_H

#include "core/base/text.h"

enum ptop_implementation { PTOP_COMBINED, PTOP_JS, PTOP_NATIVE };

/* "combined", "js" or "native". */
const char *ptop_implementation_name(enum ptop_implementation implementation);
/* Also takes "cpp", the Firefox Profiler's word for native. */
bool ptop_implementation_parse(struct ptop_text text, enum ptop_implementation *out);

enum ptop_argument {
    PTOP_ARGUMENT_FUNCTION,
    PTOP_ARGUMENT_FUNCTIONS, /* separated by semicolons */
    PTOP_ARGUMENT_CATEGORY,
    PTOP_ARGUMENT_RESOURCE,
    PTOP_ARGUMENT_TEXT,
    PTOP_ARGUMENT_NONE,
};

/* id, name, argument, whether an implementation steers it, placeholder, summary */
#define PTOP_TRANSFORMS(X)                                                                         \
    X(FOCUS_SUBTREE, "focus-subtree", FUNCTIONS, true, "A;B;C",                                    \
      "Make the node at this path the root")                                                       \
    X(FOCUS_SUBTREE_INVERTED, "focus-subtree-inverted", FUNCTIONS, true, "Z;Y;X",                  \
      "Keep the stacks that end in this path, leaf first, and end them at its last function")      \
    X(FOCUS_FUNCTION, "focus-function", FUNCTION, false, "F", "Make the first call of F the root") \
    X(FOCUS_SELF, "focus-self", FUNCTION, true, "F", "Keep only the self time of F")               \
    X(FOCUS_CATEGORY, "focus-category", CATEGORY, false, "NAME",                                   \
      "Remove the functions of every other category")                                              \
    X(MERGE_CALL_NODE, "merge-call-node", FUNCTIONS, true, "A;B;C",                                \
      "Merge the node at this path into its caller")                                               \
    X(MERGE_FUNCTION, "merge-function", FUNCTION, false, "F",                                      \
      "Merge F into its callers everywhere")                                                       \
    X(DROP_FUNCTION, "drop-function", FUNCTION, false, "F", "Drop the stacks that contain F")      \
    X(COLLAPSE_RESOURCE, "collapse-resource", RESOURCE, true, "NAME",                              \
      "Show each run of calls within this library as one node")                                    \
    X(COLLAPSE_DIRECT_RECURSION, "collapse-direct-recursion", FUNCTION, true, "F",                 \
      "Show F calling itself as one node")                                                         \
    X(COLLAPSE_RECURSION, "collapse-recursion", FUNCTION, false, "F",                              \
      "Merge the calls from the first F to the last F")                                            \
    X(COLLAPSE_FUNCTION_SUBTREE, "collapse-function-subtree", FUNCTION, false, "F",                \
      "Add the callees of F to its self time")                                                     \
    X(MARKER_SEARCH, "marker-search", TEXT, false, "TEXT",                                         \
      "Keep the time inside matching markers")                                                     \
    X(OUTSIDE_MARKER, "outside-marker", TEXT, false, "TEXT",                                       \
      "Keep the time outside matching markers")                                                    \
    X(FUNCTION_INCLUDE, "function-include", FUNCTIONS, false, "F;G",                               \
      "Keep the stacks that contain any of these")                                                 \
    X(STACK_PREFIX, "stack-prefix", FUNCTIONS, false, "A;B",                                       \
      "Keep the stacks that start with exactly this path")                                         \
    X(STACK_SUFFIX, "stack-suffix", FUNCTION, false, "F", "Keep the stacks that end in F")         \
    X(MERGE_INLINED, "merge-inlined", NONE, false, "", "Merge inlined calls into their callers")

#define PTOP_AS_TRANSFORM_ID(id, ...) PTOP_##id,
enum ptop_transform_kind { PTOP_TRANSFORMS(PTOP_AS_TRANSFORM_ID) PTOP_TRANSFORM_COUNT };

struct ptop_transform_info {
    const char *name;
    enum ptop_argument argument;
    bool takes_implementation; /* the others accept one, and it changes nothing */
    const char *placeholder, *summary;
};

extern const struct ptop_transform_info ptop_transform_table[PTOP_TRANSFORM_COUNT];

struct ptop_transform {
    enum ptop_transform_kind kind;
    enum ptop_implementation implementation;
    char *argument; /* owned; functions are spelt as core/query/function_selector.h says */
    bool own_code;  /* passes over library code, as `implementation` does over the other kind */
};

bool ptop_transform_parse(struct ptop_text text, struct ptop_transform *out,
                          struct ptop_error *err);
bool ptop_transform_spell(const struct ptop_transform *transform, struct ptop_buffer *out,
                          struct ptop_error *err);
bool ptop_transform_equal(const struct ptop_transform *a, const struct ptop_transform *b);

/* These two choose samples by time, so their place in the stack makes no difference. */
static inline bool ptop_transform_is_marker_filter(enum ptop_transform_kind kind) {
    return kind == PTOP_MARKER_SEARCH || kind == PTOP_OUTSIDE_MARKER;
}

#endif
