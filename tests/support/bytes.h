/* tests/support/bytes.h: making, storing and reading back raw input. All is freed at teardown. */
#ifndef PTOP_TESTS_SUPPORT_BYTES_H
#define PTOP_TESTS_SUPPORT_BYTES_H

#include "importers/io/input.h"
#include "tests/support/fixture.h"

/* A string literal, with any NULs inside it. */
#define BYTES(literal) ((struct ptop_text){literal, sizeof(literal) - 1})

struct ptop_buffer *new_buffer(void);
struct ptop_text joined(struct ptop_text first, struct ptop_text second);
/* The same for one size; compresses to about half. */
struct ptop_text random_letters(size_t size);

struct ptop_text as_zstd(struct ptop_text plain);
struct ptop_text as_gzip(struct ptop_text plain);
struct ptop_text as_deflate(struct ptop_text plain);

/* A path that does not exist yet, and is removed at teardown. */
char *scratch_path(void);
char *scratch_file(struct ptop_text content);

/* Opens a source and reads all of it. The cause of a failure is in test_error. */
bool try_read_source(const char *location, struct ptop_input_options options,
                     struct ptop_text *out);
void assert_source_holds(const char *location, struct ptop_text expected);
void assert_source_fails(const char *location, enum ptop_code code, const char *message_part);
void assert_error(enum ptop_code code, const char *message_part);

/* Keeps what was last reported, and cancels at call number `cancel_at` unless that is 0. */
struct progress_log {
    unsigned calls, cancel_at;
    uint64_t done, total;
    bool left_main_thread;
};
struct ptop_input_options logging_progress(struct progress_log *log);

#endif
