/* importers/formats/pprof/thread_labels.h: pprof has no threads, but profilers that know them agree
 * on these labels. */
#ifndef PTOP_IMPORTERS_FORMATS_PPROF_THREAD_LABELS_H
#define PTOP_IMPORTERS_FORMATS_PPROF_THREAD_LABELS_H

#include "core/base/array.h"
#include "core/base/text.h"

enum thread_part { PID, TID, THREAD_NAME, PROCESS_NAME, THREAD_PARTS };

/* THREAD_PARTS for any other key. */
static inline enum thread_part thread_part_named(struct ptop_text key) {
    static const struct {
        const char *key;
        enum thread_part part;
    } labels[] = {
        {"pid", PID},
        {"process_id", PID},
        {"tid", TID},
        {"thread_id", TID},
        {"thread id", TID},
        {"thread", THREAD_NAME},
        {"thread_name", THREAD_NAME},
        {"thread name", THREAD_NAME},
        {"process", PROCESS_NAME},
        {"process_name", PROCESS_NAME},
    };
    for (size_t i = 0; i < PTOP_COUNT(labels); i++)
        if (ptop_text_is(key, labels[i].key))
            return labels[i].part;
    return THREAD_PARTS;
}

#endif
