#include "tui/state/live.h"

enum live_state live_state_of(const struct workspace *workspace) {
    const struct ptop_follower *follower = workspace_side(workspace)->capture->follower;
    if (!follower)
        return LIVE_NEVER;
    if (ptop_follower_has_ended(follower))
        return ptop_follower_failure(follower) ? LIVE_STOPPED : LIVE_ENDED;
    return workspace->live.is_paused ? LIVE_PAUSED : LIVE_RUNNING;
}

bool live_is_representative(const struct workspace *workspace) {
    return ptop_range_length(workspace_side(workspace)->profile->extent) >=
           2 * (int64_t)PTOP_NS_PER_S;
}

bool live_tell_failure(struct workspace *workspace) {
    const struct ptop_follower *follower = workspace_side(workspace)->capture->follower;
    const struct ptop_error *failure = follower ? ptop_follower_failure(follower) : NULL;
    if (failure)
        workspace_say(workspace, TONE_ERROR, "reading stopped: %s", failure->message);
    return failure != NULL;
}

bool live_publish(struct workspace *workspace, struct ptop_error *err) {
    struct ptop_follower *follower = workspace_side(workspace)->capture->follower;
    const struct ptop_profile *profile = workspace_side(workspace)->profile;
    TRY(ptop_follower_publish(follower, err));
    if (!live_tell_failure(workspace) && profile->warnings.len > workspace->live.warnings_told)
        workspace_say(workspace, TONE_WARNING, "warning: %s",
                      ptop_string(profile, profile->warnings.at[workspace->live.warnings_told]));
    workspace->live.warnings_told = profile->warnings.len;
    return true;
}

bool live_toggle_pause(struct workspace *workspace, struct ptop_error *err) {
    const enum live_state state = live_state_of(workspace);
    if (state != LIVE_RUNNING && state != LIVE_PAUSED)
        return REFUSE(err, "there is nothing to pause: %s",
                      state == LIVE_NEVER     ? "this capture is not live"
                      : state == LIVE_STOPPED ? "reading has stopped"
                                              : "the recording has ended");
    workspace->live.is_paused = !workspace->live.is_paused;
    return true;
}

bool live_next_window(struct workspace *workspace, struct ptop_error *err) {
    static const int seconds[] = {1, 5, 30};
    for (size_t i = 0; i < PTOP_COUNT(seconds); i++) {
        if (workspace_query(workspace)->last < (int64_t)seconds[i] * PTOP_NS_PER_S) {
            char text[16];
            snprintf(text, sizeof text, "%d", seconds[i]);
            return workspace_set(workspace, PTOP_OPTION_LAST, text, err);
        }
    }
    return workspace_set(workspace, PTOP_OPTION_LAST, NULL, err);
}
