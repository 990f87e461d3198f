/* importers/io/ssh/ssh.h: a remote file as a stream, through the user's own ssh. The host needs a
 * POSIX shell and its usual tools, and no ptop. */
#ifndef PTOP_IMPORTERS_IO_SSH_SSH_H
#define PTOP_IMPORTERS_IO_SSH_SSH_H

#include "importers/io/load_progress.h"
#include "importers/io/ssh/ssh_address.h"
#include "importers/io/stream.h"

/* Reports no progress until ssh has logged in, since that may ask questions on the terminal.
 * If it `follows` a file that is being recorded, the stream ends when the recorder has left, or
 * never where the host cannot tell. On failure *out is NULL. */
bool ptop_ssh_open(const char *url, bool follows, struct ptop_load_progress progress,
                   struct ptop_stream **out, bool *is_being_recorded, struct ptop_error *err);

#endif
