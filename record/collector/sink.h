/* record/collector/sink.h: a sink is where a recording ends up. The writer thread adds to a
 * profile, and flushes it to the sink several times a second. */
#ifndef PTOP_RECORD_COLLECTOR_SINK_H
#define PTOP_RECORD_COLLECTOR_SINK_H

#include "core/model/profile.h"

/* The first member of each sink's own struct. */
struct ptop_sink {
    const struct ptop_sink_ops *ops;
};

struct ptop_sink_ops {
    /* Before the collector's threads run. The sink borrows the profile. */
    bool (*start)(struct ptop_sink *sink, struct ptop_profile *profile, int32_t root_pid,
                  struct ptop_error *err);
    /* Takes what is new. It may then empty the profile's events, but not its other tables.
     * When it is hurried, speed matters more than size. */
    bool (*flush)(struct ptop_sink *sink, bool is_hurried, struct ptop_error *err);
    /* Whether a flush would have to wait for a reader. The poll thread calls this. */
    bool (*is_blocked)(const struct ptop_sink *sink);
    /* The last flush of a recording that did not fail. */
    bool (*finish)(struct ptop_sink *sink, struct ptop_error *err);
    /* At the end of any recording that was started. An empty one should leave no trace. Returns
     * the bytes that were written. */
    uint64_t (*close)(struct ptop_sink *sink, bool is_empty);
    void (*free)(struct ptop_sink *sink);
};

#endif
