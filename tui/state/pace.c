#include "tui/state/pace.h"

#include <poll.h>

#include "core/base/clock.h"
#include "tui/state/live.h"

/* From one refresh to the next, at least this long and this many times a refresh's cost. */
enum { LEAST_GAP_MS = 100, GAP_IN_COSTS = 2 };

struct alarm pace_alarm(const struct pace *pace, const struct workspace *workspace) {
    struct ptop_follower *follower = workspace_side(workspace)->capture->follower;
    const enum live_state state = live_state_of(workspace);
    if (state != LIVE_RUNNING && state != LIVE_PAUSED)
        return (struct alarm){-1, -1};
    const int64_t rest = pace->next_ms - ptop_clock_ms();
    if (state == LIVE_RUNNING && rest > 0)
        return (struct alarm){-1, (int)rest};
    const bool is_due = state == LIVE_RUNNING && ptop_follower_has_news(follower);
    return (struct alarm){ptop_follower_descriptor(follower), is_due ? 0 : -1};
}

void pace_yield(struct pace *pace) {
    enum { LONGEST_DELAY_IN_COSTS = 8 };
    pace->next_ms =
        PTOP_MAX(pace->next_ms, PTOP_MIN(ptop_clock_ms() + GAP_IN_COSTS * pace->cost_ms,
                                         pace->due_ms + LONGEST_DELAY_IN_COSTS * pace->cost_ms));
}

/* The next bytes of a file may be only a moment away, so a burst is given that moment. */
static bool has_more(const struct pace *pace, struct ptop_follower *follower) {
    enum { MOMENT_MS = 2 };
    struct pollfd watched[] = {{pace->keyboard, POLLIN, 0},
                               {ptop_follower_descriptor(follower), POLLIN, 0}};
    poll(watched, PTOP_COUNT(watched), ptop_follower_has_news(follower) ? 0 : MOMENT_MS);
    return !watched[0].revents && ptop_follower_has_news(follower);
}

bool pace_advance(struct pace *pace, struct viewer *viewer, struct ptop_error *err) {
    struct ptop_follower *follower = workspace_side(&viewer->workspace)->capture->follower;
    const enum live_state state = live_state_of(&viewer->workspace);
    if (state == LIVE_PAUSED)
        ptop_follower_make_room(follower);
    if (state != LIVE_RUNNING || !ptop_follower_has_news(follower))
        return true;
    const int64_t gap = PTOP_MAX(LEAST_GAP_MS, GAP_IN_COSTS * pace->cost_ms);
    const int64_t deadline = ptop_clock_ms() + gap;
    do
        ptop_follower_absorb(follower);
    while (ptop_clock_ms() < deadline && has_more(pace, follower));
    const bool is_behind = ptop_follower_has_news(follower);
    const int64_t start = ptop_clock_ms();
    TRY(viewer_catch_up(viewer, err) && viewer_draw(viewer, err));
    const int64_t end = ptop_clock_ms();
    pace->cost_ms = end - start;
    pace->due_ms = pace->next_ms =
        is_behind ? end : end + PTOP_MAX(LEAST_GAP_MS, GAP_IN_COSTS * pace->cost_ms);
    return true;
}
