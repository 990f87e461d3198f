/* tests/support/imported.h: what an importer made, as text. All is freed at teardown. */
#ifndef PTOP_TESTS_SUPPORT_IMPORTED_H
#define PTOP_TESTS_SUPPORT_IMPORTED_H

#include "tests/support/bytes.h"

/* One line a sample, thread by thread: "main;walk 3\n". A NULL measure is the format's default. */
char *samples_as_text(const struct ptop_profile *profile, const char *measure);
/* One line an entry of the first thread's first sample, root first: "walk|app|a.c:7|Program\n".
 * An inlined one ends in "|inlined". */
char *first_stack_as_text(const struct ptop_profile *profile);
/* "pid:tid name (process)\n" for each. */
char *threads_as_text(const struct ptop_profile *profile);
/* Warnings, and then facts as "label: value"; one a line. */
char *remarks_as_text(const struct ptop_profile *profile);

/* Reads from a stream that gives `step` bytes at a time. */
struct ptop_profile *profile_from_trickle(struct ptop_text bytes, size_t step);
char *replace_all(const char *text, const char *old, const char *new);
char *repeated(const char *text, size_t times);

#endif
