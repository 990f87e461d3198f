/* starter: starts a program in one of the ways that libc offers, and ends with its status.
 * Usage: starter WAY PROGRAM   where WAY is execv, execvp, fexecve, vfork, spawn, spawnp, system or
 * popen. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int relay(FILE *output) {
    for (int byte; (byte = getc(output)) != EOF;)
        putchar(byte);
    return pclose(output);
}

static void start_by_vfork(char **words) {
    if (vfork() == 0) { /* NOLINT(clang-analyzer-security.insecureAPI.vfork): it is under test */
        execv(*words, words);
        _exit(127);
    }
}

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    const char *way = argv[1];
    char **words = argv + 2;
    int status = -1;
    if (strcmp(way, "execv") == 0)
        execv(*words, words);
    else if (strcmp(way, "execvp") == 0)
        execvp(*words, words);
    else if (strcmp(way, "fexecve") == 0)
        fexecve(open(*words, O_RDONLY), words, environ);
    else if (strcmp(way, "vfork") == 0)
        start_by_vfork(words);
    else if (strcmp(way, "spawn") == 0)
        posix_spawn(NULL, *words, NULL, NULL, words, environ);
    else if (strcmp(way, "spawnp") == 0)
        posix_spawnp(NULL, *words, NULL, NULL, words, environ);
    else if (strcmp(way, "system") == 0)
        status = system(*words);
    else if (strcmp(way, "popen") == 0)
        status = relay(popen(*words, "r"));
    wait(&status);
    return status != 0;
}
