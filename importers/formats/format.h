/* importers/formats/format.h: the formats that --format can name. */
#ifndef PTOP_IMPORTERS_FORMATS_FORMAT_H
#define PTOP_IMPORTERS_FORMATS_FORMAT_H

enum ptop_format {
    PTOP_FORMAT_ANY, /* found from the content */
    PTOP_FORMAT_NATIVE,
    PTOP_FORMAT_CAPTURE,
    PTOP_FORMAT_FIREFOX,
    PTOP_FORMAT_TRACE,
    PTOP_FORMAT_PERFETTO,
    PTOP_FORMAT_CPUPROFILE,
    PTOP_FORMAT_SPEEDSCOPE,
    PTOP_FORMAT_PPROF,
    PTOP_FORMAT_PERF,
    PTOP_FORMAT_JFR,
    PTOP_FORMAT_STACK_DUMP,
    PTOP_FORMAT_FOLDED,
    PTOP_FORMAT_DIFFERENTIAL,
    PTOP_FORMAT_COUNT,
};
#define PTOP_FORMAT_NAMES                                              \
    "ptop, profile-capture, firefox, trace-event, perfetto, "          \
    "cpuprofile, speedscope, pprof, jfr, stack-dump, perf, folded or " \
    "differential"

/* NULL for PTOP_FORMAT_ANY. */
const char *ptop_format_name(enum ptop_format format);

#endif
