/* tests/support/native.h: writing .ptop files, and all of a profile as text that names no id.
 * All that these functions return is freed at teardown. */
#ifndef PTOP_TESTS_SUPPORT_NATIVE_H
#define PTOP_TESTS_SUPPORT_NATIVE_H

#include "importers/formats/ptop/writer.h"
#include "tests/support/build.h"
#include "tests/support/bytes.h"

struct recording {
    char *path;
    int descriptor;
    struct ptop_writer *writer;
};

struct recording *recording_start(struct ptop_profile *profile, uint32_t root_pid);
struct ptop_text bytes_of_file(const char *path);
/* The profile as a finished file. */
struct ptop_text as_native(struct ptop_profile *profile);
struct ptop_profile *profile_from_native(struct ptop_text bytes);

/* Step 0, then step 1, put something in every column of every table. */
enum { SPECIMEN_STEPS = 2 };
void specimen_extend(struct ptop_profile *profile, unsigned step);
/* The specimen as a finished file, with a flush after each step. */
struct ptop_text specimen_file(void);

/* Leaves out the format and the completeness. */
char *profile_as_text(const struct ptop_profile *profile);

#endif
