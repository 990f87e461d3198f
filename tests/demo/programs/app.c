/* The ./app of the manual's examples: it parses numbers, and logs some of them. */
#include <stdio.h>
#include <stdlib.h>

#ifndef LINES
#define LINES 1500000
#endif

static char last_message[64];
static int logged_bytes;

__attribute__((noinline)) static void log_value(double value) {
    logged_bytes += snprintf(last_message, sizeof last_message, "read %f", value);
}

__attribute__((noinline)) static double parse(const char *line) {
    double sum = 0;
    for (char *end; *line; line = end)
        sum += strtod(line, &end);
    return sum;
}

int main(void) {
    for (int line = 0; line < LINES; line++) {
        const double value = parse("3.25 17 0.125");
        if (line % 4 == 0)
            log_value(value);
    }
    printf("%s, of %d bytes logged\n", last_message, logged_bytes);
    return 0;
}
