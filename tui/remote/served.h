/* tui/remote/served.h: what a command knows when it runs on a host for --host. Its files go to
 * the user's machine, which is called the client. */
#ifndef PTOP_TUI_REMOTE_SERVED_H
#define PTOP_TUI_REMOTE_SERVED_H

#include <limits.h>
#include <sys/types.h>

#include "core/base/text.h"

struct served {
    pid_t agent;
    int capture; /* a pipe: the program's name, a NUL, and then the capture */
    int files;   /* a socket */
    struct ptop_buffer host, config;
};

/* NULL in a ptop that the user has started directly. */
const struct served *served(void);
/* For the agent, in the process that becomes the command. */
void served_begin(struct served state);

/* Gives the client the name after which the capture is called. Signals may come from then on. */
void served_begin_capture(const char *program);
void served_end_capture(void);

/* A file is sent as its kind, its size in decimal, a space, its name, a NUL and its bytes. The
 * reply is "+" and the name that it got, or "-" and the reason why it got none, and then a NUL. */
enum served_file_kind {
    FILE_OF_PROCESS = 'p',      /* the name is that of a process */
    FILE_OF_LAST_SECONDS = 's', /* the client names it after the capture */
    FILE_NAMED_BY_USER = 'n',
};
enum { LONGEST_FILE_NAME = NAME_MAX, LONGEST_FILE_REPLY = 1024 };

struct served_reply {
    char path[LONGEST_FILE_REPLY];
};
/* Sends the whole of a regular file, and waits until the client has saved it. */
bool served_send_file(int file, enum served_file_kind kind, const char *name,
                      struct served_reply *out, struct ptop_error *err);

#endif
