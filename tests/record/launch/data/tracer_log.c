/* Preloaded behind ptop's library, it prints "PID names TRACER" for each PR_SET_PTRACER. */
#include <stdarg.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int prctl(int option, ...) {
    va_list rest;
    va_start(rest, option);
    const long a = va_arg(rest, long), b = va_arg(rest, long), c = va_arg(rest, long),
               d = va_arg(rest, long);
    va_end(rest);
    char line[64];
    if (option == PR_SET_PTRACER)
        syscall(SYS_write, STDOUT_FILENO, line,
                snprintf(line, sizeof line, "%d names %ld\n", getpid(), a));
    return (int)syscall(SYS_prctl, option, a, b, c, d);
}
