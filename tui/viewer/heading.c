#include "tui/viewer/heading.h"

#include <math.h>

#include "tui/state/live.h"
#include "tui/state/steps.h"
#include "tui/text/cells.h"
#include "tui/text/quantity.h"
#include "tui/text/shorten.h"
#include "tui/widgets/change.h"

static void draw_completeness(const struct side *side, struct pen *pen) {
    enum { ROOM_FOR_LOSSES = 70, ROOM_FOR_FORGETTING = 50 };
    static const enum role roles[] = {
        [PTOP_COMPLETE] = ROLE_GOOD, [PTOP_PARTIAL] = ROLE_ALARM, [PTOP_OVERFLOW] = ROLE_ALARM};
    const struct ptop_completeness *completeness = &side->result->completeness;
    const struct ptop_follower *follower = side->capture->follower;
    const bool has_trimmed = side->profile->trimmed.events != 0;
    /* That a live capture lacks its end is no news. */
    if (follower && !ptop_follower_has_ended(follower) && !completeness->dropped && !has_trimmed)
        return;
    char losses[48] = "", text[96];
    if (completeness->dropped && pen_room(pen) >= ROOM_FOR_LOSSES)
        snprintf(losses, sizeof losses, ": %s lost",
                 quantity_count((double)completeness->dropped).text);
    const bool tells_forgetting = has_trimmed && pen_room(pen) >= ROOM_FOR_FORGETTING;
    snprintf(text, sizeof text, " %s%s%s%s ", ptop_status_name(completeness->status), losses,
             !tells_forgetting ? ""
             : *losses         ? ", "
                               : ": ",
             tells_forgetting ? "oldest dropped" : "");
    pen_put_last(pen, roles[completeness->status], text);
}

/* Rounding must not make a part look like all, or like nothing. */
static struct quantity share_of(double part, double whole) {
    const double percent = whole != 0 ? 100 * part / whole : 100;
    const bool is_near_an_end = (percent > 0 && percent < 1) || (percent > 99 && percent < 99.995);
    struct quantity out;
    snprintf(out.text, sizeof out.text, "%.*f%%", is_near_an_end ? 2 : 0,
             fmax(-9999, fmin(9999, percent)));
    return out;
}

static double weight_of_all_threads(const struct side *side) {
    return side->result->scope_weight + side->weight_of_other_threads;
}

static void describe_threads(const struct side *side, char *out, size_t size) {
    const struct ptop_profile *profile = side->profile;
    const struct ptop_scope *scope = &side->result->scope;
    const struct quantity share = share_of(side->result->scope_weight, weight_of_all_threads(side));
    if (scope->threads.len == 1) {
        const struct ptop_thread *thread = &profile->threads.at[scope->threads.at[0].i];
        const char *name = ptop_string(profile, thread->name.i ? thread->name : thread->tid);
        if (profile->threads.len == 1)
            snprintf(out, size, "%.100s", name);
        else
            snprintf(out, size, "%.100s (1 of %u): %s", name, profile->threads.len, share.text);
    } else if (scope->threads.len == profile->threads.len) {
        snprintf(out, size, "%u threads", scope->threads.len);
    } else {
        snprintf(out, size, "%u of %u threads: %s", scope->threads.len, profile->threads.len,
                 share.text);
    }
}

static void add_if_room(struct pen *pen, const char *text) {
    if (*text && cells_width(ptop_text_of(text)) + 3 <= pen_room(pen))
        pen_format(pen, ROLE_QUIET, " · %s", text);
}

static void draw_capture(const struct side *side, enum role lead_role, const char *lead,
                         struct pen pen) {
    char threads[160], frames[48] = "";
    describe_threads(side, threads, sizeof threads);
    if (side->frames.kept)
        snprintf(frames, sizeof frames, "%s frame%s", quantity_count(side->frames.kept).text,
                 plural(side->frames.kept));

    pen_put(&pen, lead_role, lead);
    const int spare = pen_room(&pen) - cells_width(ptop_text_of(threads)) - 3;
    struct pen name = pen_take(&pen, PTOP_MIN(cells_width(ptop_text_of(side->capture->name)),
                                              PTOP_MAX(spare, pen_room(&pen) / 2)));
    pen_put(&name, ROLE_STRONG, side->capture->name);
    pen_format(&pen, ROLE_PLAIN, "   %s", threads);
    add_if_room(&pen, ptop_string(side->profile, side->result->scope.measure.name));
    add_if_room(&pen, frames);
    add_if_room(&pen, side->profile->format ? side->profile->format : "");
}

void heading_draw_title(const struct workspace *workspace, struct pen pen) {
    static const struct {
        enum role role;
        const char *text;
    } badges[] = {[LIVE_NEVER] = {ROLE_PLAIN, ""},
                  [LIVE_RUNNING] = {ROLE_GOOD, " live "},
                  [LIVE_PAUSED] = {ROLE_WARNING, " paused "},
                  [LIVE_STOPPED] = {ROLE_WARNING, " stopped "},
                  [LIVE_ENDED] = {ROLE_QUIET, " ended "}};
    const enum live_state state = live_state_of(workspace);
    draw_completeness(workspace_side(workspace), &pen);
    pen_put_last(&pen, badges[state].role, badges[state].text);
    draw_capture(workspace_side(workspace), ROLE_ACCENT, " ptop  ", pen);
}

void heading_draw_side(const struct workspace *workspace, uint32_t which, struct pen pen) {
    enum { ROOM_FOR_DETAILS = 56 };
    const struct side *side = &workspace->sides[which];
    const bool is_shown = which == workspace->shown;
    const enum role role = is_shown ? ROLE_ACCENT : ROLE_QUIET;
    const bool has_details = pen_room(&pen) >= ROOM_FOR_DETAILS;
    draw_completeness(side, &pen);
    if (has_details) {
        char lead[16];
        snprintf(lead, sizeof lead, "%s%-7s", is_shown ? "›" : " ", pairing_side_name(which));
        draw_capture(side, role, lead, pen);
        return;
    }
    pen_put(&pen, role, is_shown ? "›" : " ");
    pen_put(&pen, ROLE_STRONG, side->capture->name);
}

static void draw_find(const struct workspace *workspace, struct pen *wanted, struct pen *spare) {
    enum { LONGEST_SOUGHT = 20 };
    const uint32_t matches = workspace_calls_seen(workspace)->matches.list.len;
    char text[96];
    if (workspace->find.match < matches)
        snprintf(text, sizeof text, " %u of %u ", workspace->find.match + 1, matches);
    else
        snprintf(text, sizeof text, " %u found ", matches);
    const int width = PTOP_MIN(cells_width(ptop_text_of(workspace->find.text)), LONGEST_SOUGHT) + 1;
    struct pen *pen = width + (int)strlen(text) <= pen_room(wanted) ? wanted : spare;
    pen_put_last(pen, ROLE_PLAIN, text);
    struct pen sought = pen_take_end(pen, width);
    pen_format(&sought, ROLE_MATCH, "/%s", workspace->find.text);
}

void heading_draw_alerts(const struct workspace *workspace, enum context context,
                         struct pen *wanted, struct pen *spare) {
    const uint32_t warnings =
        workspace_side(workspace)->profile->warnings.len +
        (workspace->pairing ? workspace_other_side(workspace)->profile->warnings.len : 0);
    char text[32];
    snprintf(text, sizeof text, " %u warning%s ", warnings, plural(warnings));
    if (warnings)
        pen_put_last((int)strlen(text) <= pen_room(wanted) ? wanted : spare, ROLE_WARNING, text);
    if (workspace->find.text && (context & IN_CALLS))
        draw_find(workspace, wanted, spare);
}

static void draw_kept(const struct side *side, struct pen *pen) {
    const struct ptop_result *result = side->result;
    const enum ptop_unit unit = result->scope.measure.unit;
    const char *noun = unit != PTOP_UNIT_SAMPLES ? ""
                       : result->weight == 1     ? " sample"
                                                 : " samples";
    char text[96];
    snprintf(text, sizeof text, "  %s%s · %s kept ", quantity_of(result->weight, unit).text, noun,
             share_of(result->weight, weight_of_all_threads(side)).text);
    pen_put_last(pen, ROLE_QUIET, text);
}

/* All of a side is always 100%, so shares have no total to show. */
static void draw_whole_change(const struct ptop_comparison *comparison, struct pen *pen) {
    const struct change whole = change_of_whole(comparison);
    const struct ptop_compare_basis *basis = whole.basis;
    char text[128];
    if (!basis->is_comparable) {
        snprintf(text, sizeof text, "  %s and %s cannot be compared: shares ",
                 ptop_unit_name(basis->unit[PTOP_LEFT]), ptop_unit_name(basis->unit[PTOP_RIGHT]));
        pen_put_last(pen, ROLE_WARNING, text);
    } else if (basis->mode == PTOP_COMPARE_SHARE) {
        pen_put_last(pen, ROLE_ACCENT, "  shares of each side ");
    } else {
        pen_put_last(pen, ROLE_ACCENT, basis->mode == PTOP_COMPARE_PER_FRAME ? " per frame " : " ");
        snprintf(text, sizeof text, " %s%s",
                 whole.figures.delta != 0 ? change_ratio(&whole).text : "unchanged",
                 change_mark(&whole));
        pen_put_last(pen, change_role(&whole), text);
        snprintf(text, sizeof text, "  %s to %s", change_value(&whole, PTOP_LEFT).text,
                 change_value(&whole, PTOP_RIGHT).text);
        pen_put_last(pen, ROLE_PLAIN, text);
    }
}

struct crumb {
    struct step step;
    struct short_name storage;
    int subject_width, width;
};

static void make_crumb(const struct ptop_query *query, uint32_t position, int most,
                       struct crumb *out) {
    out->step = steps_get(query, position);
    out->step.subject = out->step.detail[0] ? ptop_text_of(out->step.detail)
                                            : shorten_name(out->step.subject, most, &out->storage);
    out->subject_width = PTOP_MIN(cells_width(out->step.subject), most);
    out->width = 3 + (int)strlen(out->step.verb) + (out->subject_width > 0) + out->subject_width;
}

void heading_draw_breadcrumb(const struct workspace *workspace, struct pen pen) {
    enum { LEAD_COLUMNS = 5, LEAST_SUBJECT = 24 };
    const struct ptop_query *query = workspace_query(workspace);
    const uint32_t count = steps_count(query);
    if (workspace->pairing)
        draw_whole_change(workspace->pairing->comparison, &pen);
    else
        draw_kept(workspace_side(workspace), &pen);
    const int most = PTOP_MAX(LEAST_SUBJECT, pen_room(&pen) / (int)(count + 1));
    struct crumb crumb;
    uint32_t first = count;
    for (int room = pen_room(&pen) - LEAD_COLUMNS; first > 0; first--) {
        make_crumb(query, first - 1, most, &crumb);
        room -= crumb.width;
        if (room < 0 && first < count)
            break;
    }
    if (first)
        pen_format(&pen, ROLE_QUIET, " +%u", first);
    else
        pen_put(&pen, ROLE_QUIET, " all");
    for (uint32_t position = first; position < count; position++) {
        make_crumb(query, position, most, &crumb);
        pen_put(&pen, ROLE_QUIET, " › ");
        pen_put(&pen, ROLE_PLAIN, crumb.step.verb);
        pen_take(&pen, crumb.subject_width > 0);
        struct pen subject = pen_take(&pen, crumb.subject_width);
        pen_text(&subject, ROLE_STRONG, crumb.step.subject);
    }
}
