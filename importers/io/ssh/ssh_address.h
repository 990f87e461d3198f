/* importers/io/ssh/ssh_address.h: ssh://[USER@]HOST[:PORT]/PATH, taken apart and checked. */
#ifndef PTOP_IMPORTERS_IO_SSH_SSH_ADDRESS_H
#define PTOP_IMPORTERS_IO_SSH_SSH_ADDRESS_H

#include "core/base/text.h"

/* No part starts with a dash, and only the path may hold what a shell would act on, since ssh hands
 * the others to commands such as ProxyCommand. The user and the port may be empty. */
struct ptop_ssh_address {
    struct ptop_buffer user, host, port;
    struct ptop_buffer path; /* starts with "/", or with "./" for the home directory */
};

bool ptop_is_ssh(const char *location);
/* Free the address whatever happens. */
bool ptop_ssh_address_parse(const char *url, struct ptop_ssh_address *out, struct ptop_error *err);
/* The same for [USER@]HOST[:PORT], which has no path. */
bool ptop_ssh_host_parse(const char *text, struct ptop_ssh_address *out, struct ptop_error *err);
void ptop_ssh_address_free(struct ptop_ssh_address *address);

#endif
