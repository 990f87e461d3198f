/* importers/formats/trace_event/async.h: async events, whose beginnings and ends pair up into
 * markers. */
#ifndef PTOP_IMPORTERS_FORMATS_TRACE_EVENT_ASYNC_H
#define PTOP_IMPORTERS_FORMATS_TRACE_EVENT_ASYNC_H

#include "importers/formats/trace_event/event.h"

struct trace_edge {
    struct ptop_marker marker; /* an instant, until it is paired */
    uint64_t id;
    ptop_thread_id thread;
    uint32_t opened_before; /* the edge of the same key that was open then, plus one */
    enum trace_scope scope;
    bool begins, is_paired, is_named;
};

struct trace_edges {
    struct trace_edge *at;
    uint32_t len, cap;
};

/* Each marker goes to the thread that began it. A begin or end without a partner extends to the
 * edge of `whole`. */
bool trace_edges_resolve(struct trace_edges *edges, struct ptop_profile *profile,
                         struct ptop_range whole, struct ptop_error *err);

#endif
