/* Preloaded, it takes perf's signal a thousand times a CPU second and does nothing with it: the
 * least that sampling by signal costs. The program ends with status 3 where perf is refused. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

static void do_nothing(int number) {
    (void)number;
}

static __attribute__((constructor)) void start(void) {
    const struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                          .size = sizeof event,
                                          .config = PERF_COUNT_SW_TASK_CLOCK,
                                          .sample_period = 1000000,
                                          .exclude_kernel = 1};
    sigaction(SIGIO, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART}, NULL);
    const int descriptor = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    if (descriptor < 0 || fcntl(descriptor, F_SETOWN, getpid()) != 0 ||
        fcntl(descriptor, F_SETFL, O_ASYNC) != 0)
        _exit(3);
}
