#include "tui/commands/output/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

void number_print(FILE *out, double value) {
    if (value == floor(value) && fabs(value) < 0x1p63) {
        fprintf(out, "%" PRId64, (int64_t)value);
        return;
    }
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    fputs(text, out);
}
