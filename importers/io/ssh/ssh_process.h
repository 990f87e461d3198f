/* importers/io/ssh/ssh_process.h: the user's own ssh, running one command on a host. */
#ifndef PTOP_IMPORTERS_IO_SSH_SSH_PROCESS_H
#define PTOP_IMPORTERS_IO_SSH_SSH_PROCESS_H

#include <sys/types.h>

#include "importers/io/ssh/ssh_address.h"

struct ptop_ssh_process {
    pid_t pid;                   /* 0 once it has been waited for */
    int input, output, messages; /* its standard streams; the first is a socket */
    int wait_status;
};

/* The process ends with the calling thread, at the latest. End it even after a failure. */
bool ptop_ssh_start(const struct ptop_ssh_address *address, const char *command,
                    struct ptop_ssh_process *out, struct ptop_error *err);
/* Closes its input, and gives it `patience_ms` to exit before it is killed. */
void ptop_ssh_await(struct ptop_ssh_process *process, int patience_ms);
void ptop_ssh_end(struct ptop_ssh_process *process);

#endif
