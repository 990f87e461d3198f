/* tests/support/process.h: running the built program as a user does, through a shell.
 * Commands run at the top of the project, with the build folder first on the PATH.
 * All that these functions return is freed by fixture_teardown. */
#ifndef PTOP_TESTS_SUPPORT_PROCESS_H
#define PTOP_TESTS_SUPPORT_PROCESS_H

#include <sys/types.h>

#include "tests/support/fixture.h"

struct outcome {
    int status; /* -1 if a signal ended it */
    int signal;
    const char *out, *err;
};

/* Standard input is empty, unless the command redirects it. */
struct outcome shell(const char *format, ...) PTOP_PRINTF(1, 2);
/* The standard output of a command that must succeed and write no error. */
const char *output_of(const char *format, ...) PTOP_PRINTF(1, 2);

/* The path of a new file that holds the text. */
const char *file_of(const char *text);

/* A command whose controlling terminal and standard streams are a pseudo-terminal. */
struct terminal_session {
    pid_t pid; /* 0 once it has been waited for */
    int terminal;
    struct ptop_buffer shown;
};

struct terminal_session *pty_start(const char *format, ...) PTOP_PRINTF(1, 2);
void pty_await(struct terminal_session *session, const char *text);
void pty_type(struct terminal_session *session, const char *keys);
/* `out` is all that the terminal was sent. */
struct outcome pty_finish(struct terminal_session *session);

void check_holds(const char *text, const char *part, bool wanted, const char *file, int line);
#define assert_holds(text, part) check_holds(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_holds(text, part, false, __FILE__, __LINE__)

#endif
