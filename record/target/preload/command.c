/* Tells the collector the command line and the parent. A short process is gone before /proc can be
 * read from outside. */
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "record/target/own_calls.h"
#include "record/target/preload/session.h"
#include "record/target/preload/thread.h"

/* A copy, since a program may write over its arguments before it forks. */
static char arguments[PTOP_MOST_COMMAND_BYTES];
static uint32_t argument_bytes;

static void send_command(void) {
    const uint32_t size = record_size(sizeof(struct ptop_command_record) + argument_bytes);
    struct ptop_command_record *record = session_is_ours() ? thread_begin_record(size) : NULL;
    if (!record)
        return;
    *record = (struct ptop_command_record){{PTOP_RECORD_COMMAND, size},
                                           (int64_t)clock_nanoseconds(CLOCK_MONOTONIC),
                                           getppid(),
                                           argument_bytes};
    memcpy(record + 1, arguments, argument_bytes);
    thread_end_record(&record->record);
}

/* glibc passes main's arguments to each constructor. */
__attribute__((constructor)) static void note_command(int count, char **words) {
    session_start();
    if (!session_is_ours())
        return;
    const int saved_errno = errno;
    for (int i = 0; i < count && words[i] && argument_bytes < sizeof arguments; i++) {
        const size_t len = strnlen(words[i], sizeof arguments - argument_bytes - 1);
        memcpy(arguments + argument_bytes, words[i], len);
        argument_bytes += (uint32_t)len + 1;
    }
    send_command();
    /* This runs after the session's own handler, which gives the child its ring. */
    own_calls_begin();
    pthread_atfork(NULL, NULL, send_command);
    own_calls_end();
    errno = saved_errno;
}
