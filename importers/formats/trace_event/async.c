#include "importers/formats/trace_event/async.h"

#include "core/base/sort.h"

/* Each round pairs what the ones before left over. Writers differ on whether a plain id belongs to
 * its process, and on whether an end repeats the name. */
enum round { EXACTLY, NAMELESS_ENDS, ACROSS_PROCESSES, ROUND_COUNT };

static inline bool is_earlier(const void *a, const void *b) {
    const struct trace_edge *left = a, *right = b;
    return left->marker.time.start < right->marker.time.start;
}

static bool takes_part(const struct trace_edge *edge, enum round round) {
    return !edge->is_paired && (round != NAMELESS_ENDS || edge->begins || !edge->is_named) &&
           (round != ACROSS_PROCESSES || edge->scope != TRACE_SCOPE_PROCESS);
}

static uint64_t key_of(const struct ptop_profile *profile, const struct trace_edge *edge,
                       enum round round) {
    if (edge->scope == TRACE_SCOPE_TRACK)
        return ~edge->id;
    const bool is_global = round == ACROSS_PROCESSES || edge->scope == TRACE_SCOPE_GLOBAL;
    const uint32_t parts[] = {edge->marker.category.i,
                              round == NAMELESS_ENDS ? 0 : edge->marker.name.i,
                              is_global ? 0 : profile->threads.at[edge->thread.i].pid.i};
    uint64_t key = edge->id;
    for (size_t i = 0; i < PTOP_COUNT(parts); i++)
        key = (key ^ key >> 32 ^ parts[i]) * 0x9E3779B97F4A7C15u;
    return key;
}

static bool pair(struct trace_edges *edges, const struct ptop_profile *profile, enum round round,
                 struct ptop_map *open, struct ptop_error *err) {
    for (uint32_t i = 0; i < edges->len; i++) {
        struct trace_edge *edge = &edges->at[i];
        if (!takes_part(edge, round))
            continue;
        const uint64_t key = key_of(profile, edge, round);
        uint32_t latest = ptop_map_get(open, key);
        if (edge->begins) {
            edge->opened_before = latest;
            latest = i + 1;
        } else if (latest) {
            struct trace_edge *begin = &edges->at[latest - 1];
            begin->marker.time.end = edge->marker.time.end;
            begin->marker.closing_payload = edge->marker.payload;
            begin->is_paired = edge->is_paired = true;
            latest = begin->opened_before;
        }
        ptop_map_remove(open, key);
        uint32_t *slot = latest ? ptop_map_slot(open, key, err) : &latest;
        TRY(slot);
        *slot = latest;
    }
    return true;
}

bool trace_edges_resolve(struct trace_edges *edges, struct ptop_profile *profile,
                         struct ptop_range whole, struct ptop_error *err) {
    TRY(ptop_sort(edges->at, edges->len, sizeof *edges->at, is_earlier, err));
    for (enum round round = EXACTLY; round < ROUND_COUNT; round++) {
        struct ptop_map open = {0};
        const bool ok = pair(edges, profile, round, &open, err);
        ptop_map_free(&open);
        TRY(ok);
    }
    for (uint32_t i = 0; i < edges->len; i++) {
        const struct trace_edge *edge = &edges->at[i];
        struct ptop_marker marker = edge->marker;
        marker.kind = edge->is_paired ? PTOP_MARKER_INTERVAL : PTOP_MARKER_UNBOUNDED;
        if (!edge->is_paired)
            marker.time = edge->begins ? (struct ptop_range){marker.time.start, whole.end}
                                       : (struct ptop_range){whole.start, marker.time.end};
        if (edge->begins || !edge->is_paired)
            TRY(PTOP_PUSH(&profile->threads.at[edge->thread.i].markers, err, marker));
    }
    return true;
}
