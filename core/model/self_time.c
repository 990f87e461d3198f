#include "core/model/self_time.h"

#include <stdlib.h>

/* Links are places in the sorted list, whose place 0 stands above the roots. */
struct entry {
    struct ptop_stretch span;
    uint32_t parent; /* before it is found: whether there is one */
    uint32_t wider;  /* the nearest earlier span of this stack and frame that ends later */
    uint32_t first_child, next_sibling;
};

static int outer_first(const void *left, const void *right) {
    const struct ptop_stretch *a = left, *b = right;
    if (a->time.start != b->time.start)
        return a->time.start < b->time.start ? -1 : 1;
    if (a->time.end != b->time.end)
        return a->time.end > b->time.end ? -1 : 1;
    return (a->stack.i > b->stack.i) - (a->stack.i < b->stack.i);
}

static uint32_t reaching(const struct entry *entries, uint32_t place, int64_t end) {
    while (place && entries[place].span.time.end < end)
        place = entries[place].wider;
    return place;
}

/* Frames may overlap in time, so a parent is sought in the child's own first. */
static bool find_parents(const struct ptop_stacks *stacks, struct entry *entries, uint32_t count,
                         struct ptop_map *latest, struct ptop_error *err) {
    const uint32_t any_frame = PTOP_MAX_ROWS;
    for (uint32_t place = 1; place <= count; place++) {
        struct entry *entry = &entries[place];
        const struct ptop_stretch *span = &entry->span;
        if (entry->parent) {
            const uint32_t caller = stacks->parent[span->stack.i].i;
            const uint32_t nearest = ptop_map_get(latest, ptop_pair(span->frame.i, caller));
            entry->parent = reaching(entries, nearest, span->time.end);
            if (!entry->parent)
                entry->parent = ptop_map_get(latest, ptop_pair(any_frame, caller));
        }
        uint32_t *last = ptop_map_slot(latest, ptop_pair(span->frame.i, span->stack.i), err);
        TRY(last);
        entry->wider = reaching(entries, *last, ptop_time_add(span->time.end, 1));
        *last = place;
        last = ptop_map_slot(latest, ptop_pair(any_frame, span->stack.i), err);
        TRY(last);
        *last = place;
    }
    return true;
}

static bool is_empty(const struct entry *entry) {
    return entry->span.time.start == entry->span.time.end;
}

/* An empty span was sorted after a sibling that starts with it, but ran before that. */
static void link_children(struct entry *entries, uint32_t count) {
    for (uint32_t place = count; place > 0; place--) {
        struct entry *entry = &entries[place];
        uint32_t *link = &entries[entry->parent].first_child;
        while (*link && !is_empty(entry) && entries[*link].span.time.end == entry->span.time.start)
            link = &entries[*link].next_sibling;
        entry->next_sibling = *link;
        *link = place;
    }
}

static bool spend(const struct entry *entry, int64_t from, int64_t to,
                  struct ptop_stretch_visitor visitor, struct ptop_error *err) {
    struct ptop_stretch stretch = entry->span;
    stretch.time = (struct ptop_range){from, to};
    return (from == to && entry->first_child) || visitor.spend(visitor.context, stretch, err);
}

static bool walk(const struct entry *entries, struct ptop_stretch_visitor visitor,
                 struct ptop_error *err) {
    int64_t now = 0;
    for (uint32_t place = 0, next = entries[0].first_child; place || next;) {
        const struct entry *entry = &entries[place];
        const int64_t until = next ? entries[next].span.time.start : entry->span.time.end;
        TRY(!place || spend(entry, now, until, visitor, err));
        now = until;
        if (!next && visitor.leave)
            visitor.leave(visitor.context, entry->span.stack);
        place = next ? next : entry->parent;
        next = next ? entries[next].first_child : entry->next_sibling;
    }
    return true;
}

bool ptop_stretches_visit(const struct ptop_stacks *stacks, const struct ptop_series *spans,
                          struct ptop_stretch_visitor visitor, struct ptop_error *err) {
    struct entry *entries;
    TRY(PTOP_NEW(entries, (size_t)spans->len + 1, err));
    for (uint32_t row = 0; row < spans->len; row++) {
        const ptop_frame_row frame = {spans->frame ? spans->frame[row].i : PTOP_NO_ROW};
        entries[row + 1] =
            (struct entry){.span = {ptop_span_range(spans, row), spans->stack[row], frame},
                           .parent = spans->has_parent[row]};
    }
    qsort(entries + 1, spans->len, sizeof *entries, outer_first);
    struct ptop_map latest = {0};
    bool ok = find_parents(stacks, entries, spans->len, &latest, err);
    ptop_map_free(&latest);
    if (ok)
        link_children(entries, spans->len);
    ok = ok && walk(entries, visitor, err);
    free(entries);
    return ok;
}

static void close_to(struct ptop_nester *nester, uint32_t depth) {
    while (nester->open.len > depth) {
        struct ptop_span *span = &nester->spans.at[nester->open.at[--nester->open.len]];
        span->duration = ptop_range_length((struct ptop_range){span->start, nester->last.time.end});
        nester->depth.at[span->stack.i] = 0;
    }
}

bool ptop_nester_spend(struct ptop_nester *nester, struct ptop_stretch stretch,
                       struct ptop_error *err) {
    const struct ptop_stacks *stacks = nester->stacks;
    while (nester->depth.len <= stretch.stack.i)
        TRY(PTOP_PUSH(&nester->depth, err, 0));
    if (stretch.time.start != nester->last.time.end || stretch.frame.i != nester->last.frame.i)
        close_to(nester, 0);
    uint32_t fresh = 0;
    ptop_stack_id stack = stretch.stack;
    for (; stack.i && !nester->depth.at[stack.i]; stack = stacks->parent[stack.i])
        fresh++;
    close_to(nester, nester->depth.at[stack.i]);

    TRY(PTOP_RESERVE(&nester->spans, (size_t)nester->spans.len + fresh, err) &&
        PTOP_RESERVE(&nester->open, (size_t)nester->open.len + fresh, err));
    stack = stretch.stack;
    for (uint32_t i = fresh; i-- > 0; stack = stacks->parent[stack.i]) {
        nester->spans.at[nester->spans.len + i] =
            (struct ptop_span){.start = stretch.time.start,
                               .stack = stack,
                               .has_parent = stacks->parent[stack.i].i != 0,
                               .has_frame = stretch.frame.i != PTOP_NO_ROW,
                               .frame = stretch.frame};
        nester->open.at[nester->open.len + i] = nester->spans.len + i;
        nester->depth.at[stack.i] = nester->open.len + i + 1;
    }
    nester->spans.len += fresh;
    nester->open.len += fresh;
    nester->last = stretch;
    return true;
}

void ptop_nester_leave(struct ptop_nester *nester, ptop_stack_id stack) {
    if (stack.i < nester->depth.len && nester->depth.at[stack.i])
        close_to(nester, nester->depth.at[stack.i] - 1);
}

void ptop_nester_leave_all(struct ptop_nester *nester) {
    close_to(nester, 0);
}

void ptop_nester_free(struct ptop_nester *nester) {
    free(nester->spans.at);
    free(nester->open.at);
    free(nester->depth.at);
}
