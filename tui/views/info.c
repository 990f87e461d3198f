/* tui/views/info.c: what the capture says about itself, and the query in words a shell takes. */
#include <inttypes.h>

#include "core/model/timeless.h"
#include "tui/text/command_line.h"
#include "tui/text/quantity.h"
#include "tui/views/sheet_view.h"

enum { LABEL_COLUMNS = 18 };

struct info {
    struct sheet sheet;
    uint64_t revision;
};

static bool add_warnings(struct sheet *sheet, const struct ptop_profile *profile,
                         struct ptop_error *err) {
    sheet->role = ROLE_WARNING;
    for (uint32_t i = 0; i < profile->warnings.len; i++)
        TRY(sheet_entry(sheet, "Warning", err, "%s",
                        ptop_string(profile, profile->warnings.at[i])));
    sheet->role = ROLE_PLAIN;
    return true;
}

static bool add_completeness(struct sheet *sheet, const struct side *side, struct ptop_error *err) {
    const struct ptop_completeness *completeness = &side->result->completeness;
    sheet->role = completeness->status == PTOP_COMPLETE ? ROLE_PLAIN : ROLE_BAD;
    TRY(sheet_entry(sheet, "Completeness", err, "%s: %s events kept, %s lost",
                    ptop_status_name(completeness->status),
                    quantity_count((double)completeness->retained).text,
                    quantity_count((double)completeness->dropped).text));
    if (completeness->reason.i)
        TRY(sheet_entry(sheet, "Reason", err, "%s",
                        ptop_string(side->profile, completeness->reason)));
    const struct ptop_trimmed trimmed = side->profile->trimmed;
    if (trimmed.events)
        TRY(sheet_entry(
            sheet, "Dropped here", err, "%s events; the views leave out the first %s",
            quantity_count((double)trimmed.events).text,
            quantity_time((double)ptop_time_subtract(trimmed.until, side->profile->extent.start))
                .text));
    if (completeness->first_affected_frame)
        TRY(sheet_entry(sheet, "Affected frames", err,
                        "%" PRIu64 " to %" PRIu64 ", which p50, p95 and max leave out",
                        completeness->first_affected_frame, completeness->last_affected_frame));
    sheet->role = ROLE_PLAIN;
    return true;
}

static bool add_capture(struct sheet *sheet, const struct side *side, struct ptop_error *err) {
    const struct ptop_profile *profile = side->profile;
    TRY(sheet_heading(sheet, "Capture", err));
    TRY(sheet_entry(sheet, "Name", err, "%s", side->capture->name));
    if (profile->format)
        TRY(sheet_entry(sheet, "Format", err, "%s %s", profile->format,
                        ptop_string(profile, profile->format_version)));
    TRY(add_completeness(sheet, side, err) && add_warnings(sheet, profile, err));
    TRY(ptop_is_timeless(profile) ||
        sheet_entry(sheet, "Duration", err, "%s",
                    quantity_time((double)ptop_range_length(profile->extent)).text));
    for (uint32_t i = 0; i < profile->facts.len; i++)
        TRY(sheet_entry(sheet, ptop_string(profile, profile->facts.at[i].label), err, "%s",
                        ptop_string(profile, profile->facts.at[i].value)));
    return true;
}

static bool add_measure(struct sheet *sheet, const struct ptop_profile *profile, ptop_measure_id id,
                        struct ptop_error *err) {
    const struct ptop_measure *measure = &profile->measures.at[id.i];
    double events = 0;
    for (uint32_t i = 0; i < profile->threads.len; i++) {
        const struct ptop_series *series = ptop_thread_series(&profile->threads.at[i], id);
        events += series ? series->len : 0;
    }
    return sheet_entry(sheet, id.i ? "" : "Measures", err, "%s: %s %s%s%s",
                       ptop_string(profile, measure->name), quantity_count(events).text,
                       measure->kind == PTOP_SPANS ? "spans"
                       : ptop_is_timeless(profile) ? "stacks"
                                                   : "samples",
                       measure->interval ? ", every " : "",
                       measure->interval ? quantity_time((double)measure->interval).text : "");
}

static bool add_count(struct sheet *sheet, const char *label, double count,
                      struct ptop_error *err) {
    return count == 0 || sheet_entry(sheet, label, err, "%s", quantity_count(count).text);
}

static bool add_contents(struct sheet *sheet, const struct side *side, struct ptop_error *err) {
    const struct ptop_profile *profile = side->profile;
    const struct ptop_scope *scope = &side->result->scope;
    double markers = 0, functions = 0;
    for (uint32_t i = 0; i < profile->threads.len; i++)
        markers += profile->threads.at[i].markers.len;
    for (uint32_t i = 1; i < profile->functions.len; i++)
        functions += !(profile->functions.at[i].flags & PTOP_FUNCTION_STAND_IN);
    TRY(sheet_heading(sheet, "Contents", err));
    for (ptop_measure_id id = {0}; id.i < profile->measures.len; id.i++)
        TRY(add_measure(sheet, profile, id, err));
    if (scope->frames.len)
        TRY(sheet_entry(sheet, "Frames", err, "%s%s%s", quantity_count(scope->frames.len).text,
                        scope->frame_marker.i ? ", one for each " : "",
                        ptop_string(profile, scope->frame_marker)));
    return add_count(sheet, "Threads", profile->threads.len, err) &&
           add_count(sheet, "Functions", functions, err) &&
           add_count(sheet, "Markers", markers, err) &&
           add_count(sheet, "Counters", profile->counters.len, err);
}

static bool add_query(struct sheet *sheet, const struct workspace *workspace,
                      struct ptop_error *err) {
    const struct ptop_result *result = workspace_side(workspace)->result;
    const enum ptop_unit unit = result->scope.measure.unit;
    struct ptop_buffer options = {0};
    const bool ok =
        sheet_heading(sheet, "Query", err) &&
        command_line_append_query(&options, workspace_query(workspace), err) &&
        sheet_entry(sheet, "Options", err, "%s", options.len ? options.at : "none") &&
        sheet_entry(sheet, "Kept", err, "%s of %s%s", quantity_of(result->weight, unit).text,
                    quantity_of(result->scope_weight, unit).text,
                    unit == PTOP_UNIT_SAMPLES ? " samples" : "");
    ptop_buffer_free(&options);
    return ok;
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    struct info *info = state;
    const struct side *side = workspace_side(workspace);
    if (info->sheet.width != area.width || info->revision != side->revision) {
        sheet_begin(&info->sheet, area.width);
        sheet_set_label_width(&info->sheet, LABEL_COLUMNS);
        TRY(add_capture(&info->sheet, side, err) && add_contents(&info->sheet, side, err) &&
            add_query(&info->sheet, workspace, err));
        info->revision = side->revision;
    }
    sheet_layout(&info->sheet, area);
    return true;
}

static const enum action_id footer[] = {ACT_NEXT_VIEW, ACT_THREADS, ACT_STEPS,
                                        ACT_COMMAND,   ACT_UNDO,    ACT_NONE};

const struct view_ops info_view = {
    .name = "Info",
    .context = IN_INFO,
    .shown_by = ACT_SHOW_INFO,
    .footer = footer,
    .state_size = sizeof(struct info),
    .layout = layout,
    .draw = sheet_view_draw,
    .act = sheet_view_act,
    .point = sheet_view_point,
    .release = sheet_view_release,
};
