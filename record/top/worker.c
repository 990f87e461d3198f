#include "record/top/worker.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "record/collector/procfs.h"
#include "record/collector/system.h"

/* The first byte of each packet. A failure's literals have the same addresses in both processes. */
enum packet_kind { PACKET_MESSAGE, PACKET_FAILURE, PACKET_SUCCESS };
_Static_assert(sizeof(struct ptop_error) <= PTOP_LARGEST_MESSAGE, "a failure is one packet");

static bool send_packet(int socket, enum packet_kind kind, struct ptop_text bytes, int flags) {
    uint8_t head = (uint8_t)kind;
    struct iovec parts[] = {{&head, 1}, {(void *)bytes.at, bytes.len}};
    return sendmsg(socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = PTOP_COUNT(parts)},
                   flags | MSG_NOSIGNAL) > 0;
}

bool ptop_worker_send(int socket, struct ptop_text message, bool waits) {
    return send_packet(socket, PACKET_MESSAGE, message, waits ? 0 : MSG_DONTWAIT);
}

static void keep_only(int socket, int shared) {
    struct ptop_pids descriptors = {0};
    const int nothing = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(nothing, stream);
    ptop_proc_list_numbers("/proc/self/fd", &descriptors, &(struct ptop_error){0});
    for (uint32_t i = 0; i < descriptors.len; i++) {
        const int descriptor = descriptors.at[i];
        if (descriptor > STDERR_FILENO && descriptor != socket && descriptor != shared)
            close(descriptor);
    }
    free(descriptors.at);
}

/* The parent's handlers would act on its terminal. */
static void reset_signals(void) {
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void work(ptop_job *job, const void *argument, int socket, int shared) {
    struct ptop_error err;
    setsid();
    keep_only(socket, shared);
    reset_signals();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    /* The parent may have died before that. */
    const bool is_wanted = poll(&(struct pollfd){socket, POLLIN, 0}, 1, 0) == 0;
    if (!is_wanted || job(socket, argument, &err))
        send_packet(socket, PACKET_SUCCESS, ptop_text_of(""), 0);
    else
        send_packet(socket, PACKET_FAILURE, (struct ptop_text){(const char *)&err, sizeof err}, 0);
    _exit(0);
}

bool ptop_worker_start(struct ptop_worker *out, ptop_job *job, const void *argument, int shared,
                       struct ptop_error *err) {
    int ends[2];
    *out = (struct ptop_worker){0};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return PTOP_FAIL_SYSTEM(err, "create a socket");
    const pid_t pid = fork();
    if (pid == 0)
        work(job, argument, ends[1], shared);
    const bool forked = pid > 0 || PTOP_FAIL_SYSTEM(err, "start a process");
    close(ends[1]);
    if (forked)
        *out = (struct ptop_worker){pid, .socket = ends[0]};
    else
        close(ends[0]);
    return forked;
}

size_t ptop_worker_receive(struct ptop_worker *worker, char out[static PTOP_LARGEST_MESSAGE]) {
    if (!ptop_worker_is_running(worker))
        return 0;
    uint8_t kind = 0;
    struct iovec parts[] = {{&kind, 1}, {out, PTOP_LARGEST_MESSAGE}};
    const ssize_t got =
        recvmsg(worker->socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = PTOP_COUNT(parts)},
                MSG_DONTWAIT);
    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    if (got > 0 && kind == PACKET_MESSAGE)
        return (size_t)got - 1;
    worker->has_failed = got <= 0 || kind == PACKET_FAILURE;
    if (got <= 0)
        ptop_error_set(&worker->failure, PTOP_E_LIMIT, "a helper that finishes its work",
                       "Try again.", "ptop's helper process was killed, or crashed");
    else if (kind == PACKET_FAILURE)
        memcpy(&worker->failure, out, sizeof worker->failure);
    ptop_close(&worker->socket);
    return 0;
}

void ptop_worker_stop(struct ptop_worker *worker) {
    if (worker->pid != 0)
        ptop_close(&worker->socket);
}

bool ptop_worker_reap(struct ptop_worker *worker) {
    if (worker->pid != 0 && worker->socket < 0 && waitpid(worker->pid, NULL, WNOHANG) != 0)
        worker->pid = 0;
    return worker->pid == 0;
}

void ptop_worker_finish(struct ptop_worker *worker, int64_t deadline) {
    enum { STEP_MS = 2 };
    ptop_worker_stop(worker);
    while (!ptop_worker_reap(worker)) {
        if (ptop_now() >= deadline)
            kill(worker->pid, SIGKILL);
        poll(NULL, 0, STEP_MS);
    }
}
