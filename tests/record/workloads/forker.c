/* forker: starts children in five ways, one after another.
 * Right answer: 300 ms of CPU in each of six functions, each in its own
 * process: in_parent, in_fork (no exec), in_exec (fork, then execv), in_spawn
 * (posix_spawn), in_system (through the shell) and in_clean_env (vfork, then
 * execve with an empty environment, which drops LD_PRELOAD).
 * Last line: "forker: ok 5". */
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

NOINLINE static void in_parent(void) {
    burn_us(300000);
}
NOINLINE static void in_fork(void) {
    burn_us(300000);
}
NOINLINE static void in_exec(void) {
    burn_us(300000);
}
NOINLINE static void in_spawn(void) {
    burn_us(300000);
}
NOINLINE static void in_system(void) {
    burn_us(300000);
}
NOINLINE static void in_clean_env(void) {
    burn_us(300000);
}

static char self[4096];

static int succeeded(pid_t child) {
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

NOINLINE static int by_fork(void) {
    pid_t child = fork();
    if (child == 0) {
        in_fork();
        exit(0);
    }
    return succeeded(child);
}

NOINLINE static int by_exec(void) {
    pid_t child = fork();
    if (child == 0) {
        execv(self, (char *[]){self, "exec", NULL});
        _exit(127);
    }
    return succeeded(child);
}

NOINLINE static int by_spawn(void) {
    pid_t child;
    char *args[] = {self, "spawn", NULL};
    return posix_spawn(&child, self, NULL, NULL, args, environ) == 0 && succeeded(child);
}

NOINLINE static int by_system(void) {
    setenv("FORKER_SELF", self, 1);
    return system("\"$FORKER_SELF\" system") == 0;
}

NOINLINE static int by_clean_env(void) {
    char *args[] = {self, "clean", NULL}, *no_env[] = {NULL};
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): real programs call it */
    pid_t child = vfork();
    if (child == 0) {
        execve(self, args, no_env);
        _exit(127);
    }
    return succeeded(child);
}

int main(int argc, char **argv) {
    if (argc > 1) {
        if (strcmp(argv[1], "exec") == 0)
            in_exec();
        else if (strcmp(argv[1], "spawn") == 0)
            in_spawn();
        else if (strcmp(argv[1], "system") == 0)
            in_system();
        else
            in_clean_env();
        return 0;
    }
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return 2;
    in_parent();
    int good = by_fork();
    good += by_exec();
    good += by_spawn();
    good += by_system();
    good += by_clean_env();
    printf("forker: %s %d\n", good == 5 ? "ok" : "FAIL", good);
    return good != 5;
}
