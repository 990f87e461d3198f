/* sandboxed_zones: marks zones in seccomp's strict mode, which forbids even the processor's
 * counter. With an argument, it marks one before that too. Last line: "sandboxed_zones: ok". */
#include <ptop.h>

#include "tests/record/workloads/filter.h"

static void mark_zone(void) {
    PTOP_ZONE("step");
}

int main(int argc, char **argv) {
    if (argc > 1 && argv[1])
        mark_zone();
    if (!enter_strict_mode())
        return 9;
    for (int i = 0; i < 100000; i++)
        mark_zone();
    return (int)syscall(SYS_exit, write(1, "sandboxed_zones: ok\n", 20) != 20);
}
