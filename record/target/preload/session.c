#include "record/target/preload/session.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "record/target/filters.h"
#include "record/target/gate.h"
#include "record/target/join.h"
#include "record/target/own_calls.h"
#include "record/target/preload/brevity.h"
#include "record/target/preload/environment.h"
#include "record/target/preload/host.h"
#include "record/target/preload/launch.h"
#include "record/target/preload/modules.h"
#include "record/target/preload/signals/signals.h"
#include "record/target/preload/thread.h"

#define MILLISECONDS(count) (UINT64_C(1000000) * (count))

struct session session;

bool session_is_ours(void) {
    if (!session.arena || !gate_enter())
        return false;
    const bool is_ours = session.pid == getpid();
    gate_leave();
    return is_ours;
}

void session_expect_images(uint32_t count) {
    if (session.arena && count)
        atomic_fetch_add(&session.arena->expected_images, count);
}

void session_count_images(uint32_t count) {
    if (session.arena && count)
        atomic_fetch_add(&session.arena->joined_images, count);
}

void session_allow_tracer(void) {
    if (!session.arena || !session.arena->watcher_pid || session.has_foreign_pid || !gate_enter())
        return;
    prctl(PR_SET_PTRACER, (unsigned long)session.arena->watcher_pid);
    gate_leave();
}

static void begin_image(void) {
    brevity_begin(session.image);
    session.pid = getpid();
    session.image = atomic_fetch_add(&session.arena->last_image, 1) + 1;
    session_allow_tracer();
}

static void prepare_fork(void) {
    session_expect_images(!gate_is_closed());
}

static void begin_forked_child(void) {
    ptop_gate.entrants = 0;
    ticks_forget_all();
    if (gate_is_closed()) {
        session.pid = 0;
        return;
    }
    const int saved_errno = errno;
    const uint32_t parent_image = session.image;
    /* A parent that cannot be seen lies outside this process's pid namespace. */
    session.has_foreign_pid |= getppid() == 0;
    begin_image();
    modules_inherit(thread_restart_in_child(), parent_image);
    session_count_images(1);
    errno = saved_errno;
}

static bool join(void) {
    static const char refusal[] = "ptop: not recording a program that is built with "
                                  "ThreadSanitizer or MemorySanitizer";
    char started[PTOP_ADDRESS_BYTES];
    const char *address = environment_find(environ, PTOP_COLLECTOR_VARIABLE);
    const bool is_first = address == NULL;
    if (address && filters_exceed_collectors(address)) {
        ptop_gate.is_closed = true;
        return false;
    }
    if (has_strict_sanitizer()) {
        launch_complain(refusal, is_first ? sizeof refusal - 1 : 0);
        return false;
    }
    if (!environment_find_libraries() || (is_first && !launch_collector(started)))
        return false;
    address = is_first ? started : address;
    environment_keep_address(address);
    if (is_first) {
        environment_publish();
        host_check_variables();
    }
    pid_t outer_pid;
    session.arena = join_collector(address, &outer_pid);
    session.has_foreign_pid = session.arena && outer_pid != getpid();
    return session.arena != NULL;
}

/* Nobody else waits for a collector that the library started, and the next command wants the file.
 */
static void await_collector(struct ptop_arena *arena) {
    const uint64_t longest_wait = MILLISECONDS(10000), longest_silence = MILLISECONDS(1000);
    /* Under a seccomp filter this only spins, and the coarse clock needs no system call. */
    const uint64_t start = clock_nanoseconds(CLOCK_MONOTONIC_COARSE);
    atomic_store(&arena->root_is_leaving, true);
    for (uint64_t now = start; !atomic_load(&arena->is_saved);
         now = clock_nanoseconds(CLOCK_MONOTONIC_COARSE)) {
        if (now > start + longest_wait || now > atomic_load(&arena->heartbeat) + longest_silence)
            return;
        if (!gate_is_closed())
            nanosleep(&(struct timespec){.tv_nsec = MILLISECONDS(2)}, NULL);
    }
    if (!gate_is_closed())
        launch_complain(arena->message, strnlen(arena->message, sizeof arena->message));
}

/* After all destructors, so that what they free is no leak. */
static void await_at_exit(int status, void *unused) {
    (void)status;
    (void)unused;
    const int saved_errno = errno;
    if ((gate_is_closed() || session_is_ours()) && session.arena->root_pid == session.pid) {
        int cancelling;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
        await_collector(session.arena);
        pthread_setcancelstate(cancelling, NULL);
    }
    errno = saved_errno;
}

__attribute__((constructor)) void session_start(void) {
    static atomic_flag tried = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&tried))
        return;
    const int saved_errno = errno;
    own_calls_begin();
    real();
    const bool has_joined = join();
    if (has_joined && !modules_program_uses_libc()) {
        /* No signal may run our code in it. The collector samples it from outside. */
        session_count_images(atomic_fetch_add(&session.arena->last_image, 1) != 0);
        session_allow_tracer();
        environment_withdraw();
        host_dismiss_addons();
    } else if (has_joined) {
        struct timespec tick = {.tv_nsec = MILLISECONDS(4)};
        clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
        session.tick = (uint64_t)tick.tv_nsec;
        session.period = session.arena->period;
        begin_image();
        signals_take_over();
        thread_start_first();
        modules_send();
        session_count_images(session.image != 1);
        /* Go starts programs without libc, so nothing could check their loaders. */
        if (modules_include_go() && !session.arena->needs_preload)
            environment_withdraw();
        pthread_atfork(prepare_fork, NULL, begin_forked_child);
        /* The loader's own handler, which runs the destructors, is registered later. */
        if (session.arena->root_waits)
            on_exit(await_at_exit, NULL);
        host_attach_addons();
    } else {
        host_dismiss_addons();
    }
    own_calls_end();
    errno = saved_errno;
}

static void send_exit(void) {
    struct ptop_exit_record *record = thread_begin_record(sizeof *record);
    if (!record)
        return;
    *record = (struct ptop_exit_record){{PTOP_RECORD_EXIT, sizeof *record},
                                        (int64_t)clock_nanoseconds(CLOCK_MONOTONIC),
                                        (int64_t)clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID)};
    thread_end_record(&record->record);
}

__attribute__((destructor)) static void session_end(void) {
    const int saved_errno = errno;
    if (session_is_ours()) {
        int cancelling;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
        thread_note_name();
        modules_send_if_changed();
        send_exit();
        brevity_end();
        pthread_setcancelstate(cancelling, NULL);
    }
    errno = saved_errno;
}
