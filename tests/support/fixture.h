/* tests/support/fixture.h: cmocka, and profiles made from text.
 * All that these functions return is freed by fixture_teardown. */
#ifndef PTOP_TESTS_SUPPORT_FIXTURE_H
#define PTOP_TESTS_SUPPORT_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/calls/analysis.h"

int fixture_teardown(void **state);
#define TEST(name) cmocka_unit_test_teardown(name, fixture_teardown)

/* The error that MUST reports. Pass &test_error to the call. */
extern struct ptop_error test_error;
void fixture_fail(const char *call, const char *file, int line) __attribute__((noreturn));
#define MUST(call) ((call) ? (void)0 : fixture_fail(#call, __FILE__, __LINE__))

/* Has `release(pointer)` called at teardown, last registered first. Returns the pointer. */
void *own(void *pointer, void (*release)(void *));
void release_profile(void *profile);
char *format_text(const char *format, ...) PTOP_PRINTF(1, 2);

/* Each column is one sample, root on top; columns are at least two spaces apart. Samples are 1 ms
 * apart on the thread "main" (1:1), in the measure "cpu". A name that ends in ".js" is JavaScript.
 * A name may be followed by [lib:NAME] and [cat:NAME]. */
struct ptop_profile *profile_from_text(const char *diagram);

/* Reads a whole file's bytes. The second gives NULL on failure, with the cause in test_error. */
struct ptop_profile *profile_from_bytes(const char *text);
struct ptop_profile *try_profile_from_bytes(const char *bytes, size_t size);

/* Options are separated by newlines: "transform merge-function=A\ninvert". */
struct ptop_query *query_from_text(const char *options);
struct ptop_analysis *analyse(const struct ptop_profile *profile, const char *options);

/* One line a node, two spaces a level: "main total=3 self=0\n  walk total=2 self=1\n". */
char *tree_as_text(const struct ptop_profile *profile, const char *options);

#endif
