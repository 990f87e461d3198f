#include "importers/io/write_all.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

size_t ptop_write_all(int descriptor, const char *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        errno = EIO; /* for a write that takes nothing and gives no reason */
        const ssize_t count = write(descriptor, bytes + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            break;
    }
    return done;
}
