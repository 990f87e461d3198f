/* spawner: by turns forks a child that runs true at once, and one that spends 20 ms in main > work.
 * Right answer: 400 ms in work. */
#include <sys/wait.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

NOINLINE static void work(void) {
    burn_us(20000);
}

int main(void) {
    for (int turn = 0; turn < 40; turn++) {
        if (fork() == 0) {
            if (turn % 2 == 0)
                execlp("true", "true", (char *)NULL);
            work();
            _exit(0);
        }
        wait(NULL);
    }
    return 0;
}
