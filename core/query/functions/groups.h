/* core/query/functions/groups.h: the file, library or package that a function belongs to. */
#ifndef PTOP_CORE_QUERY_FUNCTIONS_GROUPS_H
#define PTOP_CORE_QUERY_FUNCTIONS_GROUPS_H

#include "core/model/profile.h"

/* "function", "file", "library" or "package". */
const char *ptop_grouping_name(enum ptop_grouping grouping);
bool ptop_grouping_parse(struct ptop_text text, enum ptop_grouping *out);

/* What a function stands for, if a grouping made it; else PTOP_GROUP_BY_FUNCTION. */
enum ptop_grouping ptop_function_grouping(const struct ptop_profile *profile,
                                          ptop_function_id function);

/* Never empty: functions without a file are in "[no file]". The text is the profile's, or static.
 */
struct ptop_text ptop_group_name(const struct ptop_profile *profile, ptop_function_id function,
                                 enum ptop_grouping grouping);

/* Adds a function for each group, and fills the profile's derived table of groups. */
bool ptop_groups_make(struct ptop_profile *profile, enum ptop_grouping grouping,
                      struct ptop_error *err);

#endif
