#include "record/target/join.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* Anyone can take the name or the pid of a collector that has ended, and would get our stacks. */
static bool is_trusted(uid_t user) {
    return user == 0 || user == geteuid();
}

/* The collector's own descriptor of the arena. */
struct place {
    pid_t collector;
    ino_t inode;
    char path[sizeof "/proc//fd/" + PTOP_ADDRESS_BYTES];
};

static bool is_arena(const struct stat *status, const struct place *place) {
    return S_ISREG(status->st_mode) && status->st_ino == place->inode &&
           status->st_size == (off_t)PTOP_ARENA_BYTES && is_trusted(status->st_uid);
}

/* The pid may be another process's by now, and opening one of its devices could do harm. */
static bool find_arena(const char *address, struct place *out) {
    const char *pid = strchr(address, '-'), *descriptor = pid ? strchr(++pid, '-') : NULL,
               *inode = descriptor ? strchr(++descriptor, '-') : NULL;
    if (!inode || inode - address >= PTOP_ADDRESS_BYTES)
        return false;
    char *end = mempcpy(stpcpy(out->path, "/proc/"), pid, (size_t)(descriptor - 1 - pid));
    end = mempcpy(stpcpy(end, "/fd/"), descriptor, (size_t)(inode - descriptor));
    *end = '\0';
    out->collector = (pid_t)strtoul(pid, NULL, 10);
    out->inode = strtoul(inode + 1, NULL, 10);
    struct stat status;
    return stat(out->path, &status) == 0 && is_arena(&status, out);
}

bool join_needs_answer(const char *address) {
    return !find_arena(address, &(struct place){0});
}

/* The arena's descriptor, or -1. The kernel names the holder of a lock as the caller knows it, so
 * the collector's lock tells whether the two share a pid namespace. */
static int open_arena(const char *address, pid_t *outer_pid) {
    struct place place;
    struct stat status;
    struct flock lock = {.l_type = F_WRLCK};
    const int descriptor = find_arena(address, &place)
                               ? open(place.path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)
                               : -1;
    if (descriptor < 0)
        return -1;
    if (fstat(descriptor, &status) != 0 || !is_arena(&status, &place) ||
        fcntl(descriptor, F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) {
        close(descriptor);
        return -1;
    }
    *outer_pid = lock.l_pid == place.collector ? getpid() : 0;
    return descriptor;
}

static bool connect_to(int connection, const char *name, size_t name_bytes) {
    const struct timeval patience = {.tv_usec = PTOP_LONGEST_SILENCE_MS * 1000L};
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (name_bytes >= sizeof address.sun_path)
        return false;
    memcpy(address.sun_path + 1, name, name_bytes);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const socklen_t length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + name_bytes);
    if (TEMP_FAILURE_RETRY(connect(connection, (const struct sockaddr *)&address, length)) != 0)
        return false;

    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           is_trusted(peer.uid);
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

static int ask_for_arena(const char *address, const char *token, pid_t *outer_pid) {
    const int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return -1;
    struct ptop_hello hello = {.version = PTOP_PROTOCOL_VERSION};
    struct ptop_welcome welcome = {0};
    memcpy(hello.token, token, strnlen(token, sizeof hello.token));
    int descriptor = -1;
    if (connect_to(connection, address, (size_t)(token - 1 - address)) &&
        send(connection, &hello, sizeof hello, MSG_NOSIGNAL) == sizeof hello)
        descriptor = receive_welcome(connection, &welcome);
    close(connection);
    *outer_pid = welcome.pid;
    return descriptor;
}

struct ptop_arena *join_collector(const char *address, pid_t *outer_pid) {
    const char *colon = strrchr(address, ':');
    if (!colon)
        return NULL;
    int descriptor = open_arena(address, outer_pid);
    if (descriptor < 0)
        descriptor = ask_for_arena(address, colon + 1, outer_pid);
    if (descriptor < 0)
        return NULL;

    struct ptop_arena *arena =
        mmap(NULL, PTOP_HEADER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (arena == MAP_FAILED)
        return NULL;
    if (arena->key.version != PTOP_PROTOCOL_VERSION ||
        strncmp(arena->key.token, colon + 1, PTOP_TOKEN_BYTES) != 0 ||
        atomic_load(&arena->state) == PTOP_RECORDING_STOPPED) {
        munmap(arena, PTOP_HEADER_BYTES);
        return NULL;
    }
    /* The rings are mapped from this mapping, and take the setting with them. */
    madvise(arena, PTOP_HEADER_BYTES, MADV_DONTDUMP);
    return arena;
}
