/* tests/support/build.h: core/model/builder.h in short, for what a diagram cannot say.
 * A failure fails the test. Publish the profile before querying it. */
#ifndef PTOP_TESTS_SUPPORT_BUILD_H
#define PTOP_TESTS_SUPPORT_BUILD_H

#include "core/model/builder.h"
#include "tests/support/fixture.h"

/* The library of a JavaScript function is a web host. */
struct function_sketch {
    const char *name, *library, *file; /* NULL: none */
    uint32_t line, column, flags;
};

struct ptop_profile *empty_profile(void); /* freed at teardown */
ptop_string_id add_string(struct ptop_profile *profile, const char *text);
ptop_category_id add_category(struct ptop_profile *profile, const char *name);
ptop_function_id add_function(struct ptop_profile *profile, struct function_sketch sketch);
/* A NULL category is inherited. */
ptop_stack_id add_call(struct ptop_profile *profile, ptop_stack_id caller,
                       ptop_function_id function, const char *category);
/* A sample of weight 1 on the thread "main", from "main:3 walk:7 leaf": functions of one file, root
 * first, each at a line if it has one. Publishes the profile. */
void add_sample_at_lines(struct ptop_profile *profile, const char *file, const char *stack);

ptop_measure_id add_measure(struct ptop_profile *profile, const char *name,
                            enum ptop_event_kind kind);
/* In process 1; thread ids count from 1. */
ptop_thread_id add_thread(struct ptop_profile *profile, const char *name);
struct ptop_series *series_of(struct ptop_profile *profile, ptop_thread_id thread,
                              ptop_measure_id measure);
/* An instant when the times are equal. The result holds until the thread gets another marker. */
struct ptop_marker *add_marker(struct ptop_profile *profile, ptop_thread_id thread,
                               const char *name, int64_t start_ms, int64_t end_ms);

#endif
