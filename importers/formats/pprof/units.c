#include "importers/formats/pprof/units.h"

#include <strings.h>

static const struct {
    const char *names[4];
    struct ptop_pprof_unit is;
} units[] = {
    {{"ns", "nanosecond"}, {PTOP_UNIT_NANOSECONDS, 1}},
    {{"us", "\u03bcs", "\u00b5s", "microsecond"}, {PTOP_UNIT_NANOSECONDS, 1e3}},
    {{"ms", "millisecond"}, {PTOP_UNIT_NANOSECONDS, 1e6}},
    {{"s", "sec", "second"}, {PTOP_UNIT_NANOSECONDS, 1e9}},
    {{"min", "minute"}, {PTOP_UNIT_NANOSECONDS, 60e9}},
    {{"hr", "hour"}, {PTOP_UNIT_NANOSECONDS, 3600e9}},
    {{"b", "byte"}, {PTOP_UNIT_BYTES, 1}},
    {{"kb", "kbyte", "kilobyte"}, {PTOP_UNIT_BYTES, 0x1p10}},
    {{"mb", "mbyte", "megabyte"}, {PTOP_UNIT_BYTES, 0x1p20}},
    {{"gb", "gbyte", "gigabyte"}, {PTOP_UNIT_BYTES, 0x1p30}},
    {{"tb", "tbyte", "terabyte"}, {PTOP_UNIT_BYTES, 0x1p40}},
    {{"pb", "pbyte", "petabyte"}, {PTOP_UNIT_BYTES, 0x1p50}},
};

/* In either case, and also as a plural. */
static bool spells(struct ptop_text text, const char *name) {
    const size_t len = strlen(name);
    return (text.len == len ||
            (len > 1 && text.len == len + 1 && (text.at[len] == 's' || text.at[len] == 'S'))) &&
           strncasecmp(text.at, name, len) == 0;
}

struct ptop_pprof_unit ptop_pprof_unit_named(struct ptop_text name) {
    for (size_t i = 0; i < PTOP_COUNT(units); i++)
        for (size_t n = 0; n < PTOP_COUNT(units[i].names) && units[i].names[n]; n++)
            if (spells(name, units[i].names[n]))
                return units[i].is;
    return (struct ptop_pprof_unit){PTOP_UNIT_COUNT, 1};
}
