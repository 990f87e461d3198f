/* record/target/filters.h: telling whether a process has inherited a seccomp filter that the
 * collector is not under. The collector's name ends in a dot and its own count of filters. */
#ifndef PTOP_RECORD_TARGET_FILTERS_H
#define PTOP_RECORD_TARGET_FILTERS_H

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* 0 where /proc does not say. It makes only calls that the loader has just made. */
static inline unsigned long filters_count(void) {
    char status[4096];
    const int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const ssize_t got = read(file, status, sizeof status - 1);
    close(file);
    status[got > 0 ? got : 0] = '\0';
    /* Before Linux 5.9 there is only the mode. */
    const char *line = strstr(status, "\nSeccomp_filters:");
    line = line ? line : strstr(status, "\nSeccomp:");
    return line ? strtoul(strchr(line, ':') + 1, NULL, 10) : 0;
}

static inline bool filters_exceed_collectors(const char *address) {
    const char *dot = strrchr(address, '.');
    return dot && filters_count() > strtoul(dot + 1, NULL, 10);
}

#endif
