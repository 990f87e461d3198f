#include "core/base/private_file.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <unistd.h>

#include "core/base/text.h"

/* Without a valid one it is -1, which fchown leaves as it is. */
static id_t id_in(const char *variable) {
    const char *value = secure_getenv(variable);
    uint64_t id;
    return value && ptop_text_to_u64(ptop_text_of(value), &id) && id < (id_t)-1 ? (id_t)id
                                                                                : (id_t)-1;
}

void ptop_make_private(int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    (void)fchmod(descriptor, PTOP_PRIVATE_MODE);
    if (geteuid() == 0)
        (void)!fchown(descriptor, id_in("SUDO_UID"), id_in("SUDO_GID"));
}
