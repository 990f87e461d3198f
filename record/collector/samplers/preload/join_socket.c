#include "record/collector/samplers/preload/join_socket.h"

#include <stddef.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "record/collector/system.h"
#include "record/target/filters.h"

enum { NAME_DIGITS = 16 };

static bool random_digits(char *out, size_t count, struct ptop_error *err) {
    if (getrandom(out, count, 0) != (ssize_t)count)
        return PTOP_FAIL_SYSTEM(err, "get random bytes");
    for (size_t i = 0; i < count; i++)
        out[i] = "0123456789abcdef"[out[i] & 15];
    return true;
}

bool ptop_join_socket_open(int arena, struct ptop_join_socket *out, struct ptop_error *err) {
    *out = (struct ptop_join_socket){.listener = -1};
    char name[PTOP_ADDRESS_BYTES - PTOP_TOKEN_BYTES - 1], digits[NAME_DIGITS + 1] = "";
    struct stat status;
    if (fstat(arena, &status) != 0)
        return PTOP_FAIL_SYSTEM(err, "identify the shared memory");
    TRY(random_digits(digits, NAME_DIGITS, err));
    snprintf(name, sizeof name, "ptop-%d-%d-%llu-%s.%hu", (int)getpid(), arena,
             (unsigned long long)status.st_ino, digits, (unsigned short)filters_count());
    TRY(random_digits(out->token, sizeof out->token, err));
    snprintf(out->address, sizeof out->address, "%s:%.*s", name, PTOP_TOKEN_BYTES, out->token);

    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path + 1, name, strlen(name) + 1);
    const socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name));
    out->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (out->listener < 0 || bind(out->listener, (struct sockaddr *)&address, size) != 0 ||
        listen(out->listener, SOMAXCONN) != 0)
        return PTOP_FAIL_SYSTEM(err, "open the collector's socket");
    return true;
}

void ptop_join_socket_close(struct ptop_join_socket *join_socket) {
    ptop_close(&join_socket->listener);
    while (join_socket->caller_count > 0)
        close(join_socket->callers[--join_socket->caller_count].socket);
}

nfds_t ptop_join_socket_watch(const struct ptop_join_socket *join_socket, struct pollfd *out) {
    out[0] = (struct pollfd){.fd = join_socket->listener, .events = POLLIN};
    for (uint32_t i = 0; i < join_socket->caller_count; i++)
        out[i + 1] = (struct pollfd){.fd = join_socket->callers[i].socket, .events = POLLIN};
    return join_socket->caller_count + 1;
}

static bool is_invited(const struct ptop_join_socket *join_socket, const struct ptop_hello *hello) {
    int difference = 0;
    for (size_t i = 0; i < PTOP_TOKEN_BYTES; i++)
        difference |= join_socket->token[i] ^ hello->token[i];
    return difference == 0 && hello->version == PTOP_PROTOCOL_VERSION;
}

static void welcome(int socket, int arena, struct ptop_admitted *admitted) {
    struct ucred peer = {0};
    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    struct ptop_welcome body = {PTOP_PROTOCOL_VERSION, peer.pid};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof arena)] = {0};
    const struct msghdr message = {.msg_iov = &(struct iovec){&body, sizeof body},
                                   .msg_iovlen = 1,
                                   .msg_control = control,
                                   .msg_controllen = sizeof control};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(sizeof arena);
    memcpy(CMSG_DATA(rights), &arena, sizeof arena);
    if (sendmsg(socket, &message, MSG_NOSIGNAL) > 0)
        admitted->pids[admitted->len++] = peer.pid;
}

/* True while the client's request is incomplete; otherwise it was answered and closed. */
static bool hear(const struct ptop_join_socket *join_socket, struct ptop_caller *caller, int arena,
                 struct ptop_admitted *admitted) {
    const ssize_t got = recv(caller->socket, (char *)&caller->hello + caller->received,
                             sizeof caller->hello - caller->received, 0);
    if (got < 0 && errno == EAGAIN)
        return true;
    if (got > 0) {
        caller->received += (uint32_t)got;
        if (caller->received < sizeof caller->hello)
            return true;
        if (is_invited(join_socket, &caller->hello))
            welcome(caller->socket, arena, admitted);
    }
    close(caller->socket);
    return false;
}

static void dismiss_oldest(struct ptop_join_socket *join_socket) {
    close(join_socket->callers[0].socket);
    memmove(join_socket->callers, join_socket->callers + 1,
            --join_socket->caller_count * sizeof *join_socket->callers);
}

void ptop_join_socket_answer(struct ptop_join_socket *join_socket, int arena,
                             struct ptop_admitted *out) {
    out->len = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < join_socket->caller_count; i++)
        if (hear(join_socket, &join_socket->callers[i], arena, out))
            join_socket->callers[kept++] = join_socket->callers[i];
    join_socket->caller_count = kept;

    for (uint32_t i = 0; i < PTOP_JOIN_CALLERS; i++) {
        struct ptop_caller caller = {
            .socket = accept4(join_socket->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)};
        if (caller.socket < 0) {
            if (errno == EMFILE && join_socket->caller_count > 0)
                dismiss_oldest(join_socket);
            return;
        }
        if (!hear(join_socket, &caller, arena, out))
            continue;
        if (join_socket->caller_count == PTOP_JOIN_CALLERS)
            dismiss_oldest(join_socket);
        join_socket->callers[join_socket->caller_count++] = caller;
    }
}
