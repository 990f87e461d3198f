/* tests/fuzz/exercise.h: uses a profile as a user might, since a bad index shows only then. */
#ifndef PTOP_TESTS_FUZZ_EXERCISE_H
#define PTOP_TESTS_FUZZ_EXERCISE_H

#include "core/query/query.h"
#include "tests/fuzz/targets.h"

/* Makes up a query from the profile's own names. */
void exercise_profile(struct ptop_profile *profile, struct random *random);
/* The same, on what is read back from its .ptop file. */
void exercise_recording(struct ptop_profile *profile, struct random *random);
/* Runs a few commands, and now and then a writer or the viewer. */
void exercise_query(struct ptop_profile *profile, const struct ptop_query *query,
                    struct random *random);

void exercise_writer(struct ptop_profile *profile, const struct ptop_query *query,
                     struct random *random);
void exercise_viewer(struct ptop_profile *profile, const struct ptop_query *query,
                     struct random *random);

#endif
