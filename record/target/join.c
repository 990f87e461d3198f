#include "record/target/join.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static bool connect_to(int connection, const char *name, size_t name_bytes) {
    const struct timeval patience = {.tv_sec = 3};
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (name_bytes >= sizeof address.sun_path)
        return false;
    memcpy(address.sun_path + 1, name, name_bytes);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const socklen_t length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + name_bytes);
    if (TEMP_FAILURE_RETRY(connect(connection, (const struct sockaddr *)&address, length)) != 0)
        return false;

    /* Anyone can take the name of a collector that has ended, and would be sent our stacks. */
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == geteuid() || peer.uid == 0);
}

/* The arena's descriptor, or -1. */
static int receive_welcome(int connection, struct ptop_welcome *welcome) {
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control;
    struct iovec body = {welcome, sizeof *welcome};
    struct msghdr message = {.msg_iov = &body,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    const ssize_t got =
        TEMP_FAILURE_RETRY(recvmsg(connection, &message, MSG_CMSG_CLOEXEC | MSG_WAITALL));
    const struct cmsghdr *rights = got > 0 ? CMSG_FIRSTHDR(&message) : NULL;
    int descriptor = -1;
    if (rights && rights->cmsg_level == SOL_SOCKET && rights->cmsg_type == SCM_RIGHTS)
        memcpy(&descriptor, CMSG_DATA(rights), sizeof descriptor);
    if (descriptor >= 0 && (got != sizeof *welcome || welcome->version != PTOP_PROTOCOL_VERSION)) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

struct ptop_arena *join_collector(const char *address, pid_t *outer_pid) {
    const char *colon = strrchr(address, ':');
    const int connection = colon ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
    if (connection < 0)
        return NULL;
    struct ptop_hello hello = {.version = PTOP_PROTOCOL_VERSION};
    struct ptop_welcome welcome = {0};
    memcpy(hello.token, colon + 1, strnlen(colon + 1, sizeof hello.token));
    int descriptor = -1;
    if (connect_to(connection, address, (size_t)(colon - address)) &&
        send(connection, &hello, sizeof hello, MSG_NOSIGNAL) == sizeof hello)
        descriptor = receive_welcome(connection, &welcome);
    close(connection);
    if (descriptor < 0)
        return NULL;

    void *header = mmap(NULL, PTOP_HEADER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (header == MAP_FAILED)
        return NULL;
    /* The rings are mapped from this mapping, and take the setting with them. */
    madvise(header, PTOP_HEADER_BYTES, MADV_DONTDUMP);
    *outer_pid = welcome.pid;
    return header;
}
