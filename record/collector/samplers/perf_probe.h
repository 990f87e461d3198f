/* record/collector/samplers/perf_probe.h: whether a program here may open a perf event. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_PERF_PROBE_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_PERF_PROBE_H

#include <stdbool.h>

struct ptop_perf_probe {
    int event; /* -1 if refused. While one is open, the kernel opens the next without a delay */
    const char *refusal; /* a few words on why */
    bool is_under_seccomp;
};

/* Tries it in a child first, because a seccomp filter may kill whoever asks. */
struct ptop_perf_probe ptop_probe_perf(void);

#endif
