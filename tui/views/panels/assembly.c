/* tui/views/panels/assembly.c: a function's instructions, with what each costs. */
#include <inttypes.h>
#include <math.h>

#include "core/base/path.h"
#include "tui/text/assembly_text.h"
#include "tui/text/quantity.h"
#include "tui/views/view.h"
#include "tui/widgets/list.h"

enum { WEIGHT_COLUMNS = 9, PERCENT_COLUMNS = 6, BAR_COLUMNS = 10, CODE_COLUMNS = 44 };
/* The widths from which each column is shown. */
enum { FOR_SELF = 60, FOR_SHARE = 100, FOR_BAR = 110 };

struct assembly {
    struct ptop_disassembler disassembler;
    uint64_t revision; /* of the side, when the rows were made */
    ptop_function_id function;
    struct ptop_assembly listing;
    struct source_file file;
    bool file_is_newer, must_center;
    uint32_t rank;        /* of the hot instruction last gone to */
    uint32_t jumped_from; /* the row of the jump last followed, or PTOP_NO_ROW */

    struct list list;
    struct canvas remark, header, status;
    int digits;
};

static const struct ptop_assembly_row *row_at(const struct assembly *view, uint32_t row) {
    return &view->listing.rows.at[row];
}

static void go_to(struct assembly *view, uint32_t row) {
    view->list.cursor = row;
    view->must_center = true;
}

static bool list_rows(struct assembly *view, const struct side *side, struct ptop_error *err) {
    struct ptop_assembly listing;
    if (!ptop_assembly_list(&view->disassembler, side->analysis, view->function, &listing, err)) {
        ptop_assembly_free(&listing);
        return false;
    }
    ptop_assembly_free(&view->listing);
    view->listing = listing;
    view->revision = side->revision;
    view->rank = 0;
    view->jumped_from = PTOP_NO_ROW;
    view->digits = assembly_address_digits(&listing);
    return true;
}

/* A live capture grows under the panel, and its blocks may change places. If objdump fails then,
 * the rows stay as they were. */
static bool catch_up(struct assembly *view, struct workspace *workspace, struct ptop_error *err) {
    const struct side *side = workspace_side(workspace);
    if (view->revision == side->revision)
        return true;
    const uint32_t cursor = view->list.cursor, rank = view->rank;
    const struct ptop_assembly_row was =
        cursor < view->listing.rows.len ? *row_at(view, cursor) : (struct ptop_assembly_row){0};
    if (!list_rows(view, side, err)) {
        TRY(err->code != PTOP_E_NOMEM && err->code != PTOP_E_CANCELLED);
        view->revision = side->revision;
        workspace_say(workspace, TONE_ERROR, "%s", err->message);
        return true;
    }
    view->rank = rank < view->listing.hot.len ? rank : 0;
    for (uint32_t row = 0; was.address && row < view->listing.rows.len; row++)
        if (row_at(view, row)->address == was.address && row_at(view, row)->kind == was.kind)
            view->list.cursor = row;
    return true;
}

/* The hottest instruction of the line, else its first, else the hottest of all. */
static void go_to_line(struct assembly *view, uint32_t line) {
    const struct ptop_places *hot = &view->listing.hot;
    for (view->rank = 0; line && view->rank < hot->len; view->rank++) {
        if (row_at(view, hot->at[view->rank].key)->line == line) {
            go_to(view, hot->at[view->rank].key);
            return;
        }
    }
    view->rank = 0;
    go_to(view, hot->len ? hot->at[0].key : 0);
    for (uint32_t row = view->listing.rows.len; line && row-- > 0;)
        if (row_at(view, row)->line == line && row_at(view, row)->kind == PTOP_ROW_INSTRUCTION)
            go_to(view, row);
}

static bool show(void *state, struct workspace *workspace, struct ptop_error *err) {
    struct assembly *view = state;
    const struct side *side = workspace_side(workspace);
    const struct ptop_profile *profile = side->profile;
    const uint32_t line = workspace->pointed_line;
    workspace->pointed_line = 0;
    if (side->cursor.i == 0)
        return REFUSE(err, "there is no function to show");
    if (!view->disassembler.profile)
        view->disassembler = ptop_disassembler_of(side->capture);
    view->function = side_node(side, side->cursor).function;
    TRY(list_rows(view, side, err));
    if (view->listing.rows.len == 0)
        return REFUSE(err, "no code for %.200s: %s", ptop_function_name(profile, view->function),
                      assembly_no_code);
    source_file_free(&view->file);
    TRY(source_file_read(ptop_string(profile, profile->functions.at[view->function.i].file),
                         workspace->settings.source_directories, NULL, &view->file, err));
    view->file_is_newer = source_file_is_newer(&view->file, side->capture);
    view->list.top = 0;
    go_to_line(view, line);
    return true;
}

static bool layout(void *state, struct workspace *workspace, struct canvas area,
                   struct ptop_error *err) {
    struct assembly *view = state;
    TRY(catch_up(view, workspace, err));
    view->remark = canvas_take_top(&area, area.height > 3 && view->file_is_newer);
    view->header = canvas_take_top(&area, area.height > 4);
    view->status = canvas_take_bottom(&area, area.height > 5 ? 2 : 0);
    if (view->must_center)
        list_center(&view->list, area.height);
    view->must_center = false;
    list_layout(&view->list, area, view->listing.rows.len);
    return true;
}

static void draw_figures(const struct assembly *view, struct pen *pen, enum role role,
                         const char *const figures[3], double total) {
    const int width = view->list.rows.width;
    const struct ptop_places *hot = &view->listing.hot;
    const double heaviest = hot->len ? fabs(hot->at[0].total) : 0;
    pen_right(pen, role, WEIGHT_COLUMNS, figures[0]);
    pen_right(pen, role, width >= FOR_SHARE ? PERCENT_COLUMNS : 0, figures[1]);
    pen_right(pen, role, width >= FOR_SELF ? WEIGHT_COLUMNS : 0, figures[2]);
    pen_put(pen, ROLE_PLAIN, " ");
    if (width >= FOR_BAR)
        pen_bar(pen, role == ROLE_BAD ? role : ROLE_ACCENT, BAR_COLUMNS, 0,
                heaviest > 0 ? fabs(total) / heaviest : 0);
}

/* A line joins the jump under the cursor to its target. */
static const char *jump_line_at(const struct assembly *view, uint32_t row) {
    const uint32_t from = view->list.cursor, to = row_at(view, from)->jumps_to;
    if (to == PTOP_NO_ROW || to == from || row < PTOP_MIN(from, to) || row > PTOP_MAX(from, to))
        return " ";
    return row == PTOP_MIN(from, to) ? "┌" : row == PTOP_MAX(from, to) ? "└" : "│";
}

static void draw_instruction(const struct assembly *view, struct pen *pen, uint32_t at) {
    const struct ptop_assembly_row *row = row_at(view, at);
    const enum role role = row->is_foreign   ? ROLE_QUIET
                           : row->total != 0 ? ROLE_STRONG
                                             : ROLE_PLAIN;
    pen_put(pen, ROLE_ACCENT, row->is_jump_target ? "›" : " ");
    pen_format(pen, row->is_jump_target ? ROLE_PLAIN : ROLE_QUIET, "%*" PRIx64 "  ", view->digits,
               row->address);
    const int remark_at = pen->x + CODE_COLUMNS;
    pen_text(pen, role, assembly_code_text(row));
    if (*row->callee)
        pen_name(pen, row->is_foreign ? role : ROLE_ACCENT, row->callee);
    else if (row->jumps_to != PTOP_NO_ROW)
        pen_put(pen, ROLE_ACCENT, row->jumps_to <= at ? " ↑" : " ↓");
    const int gap = PTOP_MAX(2, remark_at - pen->x);
    if (*row->inlined && pen_room(pen) - gap >= CODE_COLUMNS / 2) {
        pen_repeat(pen, ROLE_PLAIN, " ", gap);
        pen_name(pen, ROLE_QUIET, row->inlined);
    }
}

static void draw_line(const struct assembly *view, struct pen *pen, uint32_t line) {
    const enum role role = role_in_color(ROLE_INK, PTOP_COLOR_GREEN);
    const struct shown_line shown = source_file_show(&view->file, line);
    pen_format(pen, role, "line %u  ", line);
    pen_text(pen, role, ptop_text_trim(ptop_text_of(shown.text)));
}

static void draw_row(const struct assembly *view, const struct ptop_result *result, uint32_t at) {
    const struct ptop_assembly_row *row = row_at(view, at);
    const enum ptop_unit unit = result->scope.measure.unit;
    const bool is_instruction = row->kind == PTOP_ROW_INSTRUCTION, costs = row->total != 0;
    const bool is_hot =
        is_instruction && costs && fabs(row->total) * 10 >= fabs(view->listing.total);
    const struct quantity total = quantity_of(row->total, unit),
                          share = quantity_percent(row->total, result->weight),
                          self = quantity_of(row->self, unit);
    struct pen pen = list_pen(&view->list, at);
    draw_figures(view, &pen,
                 is_hot           ? ROLE_BAD
                 : is_instruction ? ROLE_PLAIN
                                  : ROLE_QUIET,
                 (const char *[]){costs ? total.text : "", costs ? share.text : "",
                                  row->self != 0 ? self.text : ""},
                 is_instruction ? row->total : 0);
    pen_put(&pen, ROLE_ACCENT, jump_line_at(view, at));
    switch (row->kind) {
    case PTOP_ROW_BLOCK:
        pen_put(&pen, ROLE_QUIET, "in ");
        pen_name(&pen, ROLE_STRONG, row->text);
        break;
    case PTOP_ROW_LINE:
        draw_line(view, &pen, row->line);
        break;
    case PTOP_ROW_INSTRUCTION:
        draw_instruction(view, &pen, at);
        break;
    case PTOP_ROW_GAP:
        pen_format(&pen, ROLE_QUIET, " … %u other instruction%s", row->skipped,
                   plural(row->skipped));
        break;
    }
    pen_finish(&pen, ROLE_PLAIN);
}

static void draw_status(const struct assembly *view, const struct ptop_result *result) {
    const struct ptop_assembly *listing = &view->listing;
    const enum ptop_unit unit = result->scope.measure.unit;
    struct pen pen = canvas_pen(view->status, 0);
    pen_take(&pen, 1);
    pen_take_end(&pen, 1);
    pen_name(&pen, ROLE_STRONG, ptop_function_name(result->profile, view->function));
    pen_take(&pen, 1);
    pen_repeat(&pen, ROLE_QUIET, "─", pen_room(&pen));
    pen = canvas_pen(view->status, 1);
    pen_format(&pen, ROLE_PLAIN, " total %s", quantity_of(listing->total, unit).text);
    if (listing->unlisted.total != 0)
        pen_format(&pen, ROLE_WARNING, " · %s %s", quantity_of(listing->unlisted.total, unit).text,
                   assembly_unlisted_reason(listing));
    if (listing->rows.len == 0)
        return;
    const struct ptop_assembly_row *row = row_at(view, view->list.cursor);
    if (listing->hot.len && listing->hot.at[view->rank].key == view->list.cursor)
        pen_format(&pen, ROLE_QUIET, " · hot %u of %u", view->rank + 1, listing->hot.len);
    if (row->line)
        pen_format(&pen, ROLE_QUIET, " · line %u", row->line);
    if (*row->inlined) {
        pen_format(&pen, ROLE_QUIET, " · %s:%u ", ptop_base_name(row->inlined_file),
                   row->inlined_line);
        pen_name(&pen, ROLE_QUIET, row->inlined);
    }
}

static void draw(const void *state, const struct workspace *workspace) {
    const struct assembly *view = state;
    const struct ptop_result *result = workspace_side(workspace)->result;
    struct pen pen = canvas_pen(view->remark, 0);
    pen_put(&pen, ROLE_WARNING,
            " The file is newer than the capture, so its lines may have moved.");
    pen = canvas_pen(view->header, 0);
    draw_figures(view, &pen, ROLE_QUIET, (const char *[]){"Total", "%", "Self"}, 0);
    pen_take(&pen, 1);
    /* The line of the first instructions stays in sight. */
    const struct ptop_assembly_row *top = view->list.count ? row_at(view, view->list.top) : NULL;
    if (top && top->kind == PTOP_ROW_INSTRUCTION && top->line)
        draw_line(view, &pen, top->line);
    for (uint32_t row = view->list.top; row < list_end(&view->list); row++)
        draw_row(view, result, row);
    list_draw_scrollbar(&view->list);
    draw_status(view, result);
}

static bool step_hot(struct assembly *view, bool to_cooler, struct ptop_error *err) {
    const struct ptop_places *hot = &view->listing.hot;
    if (hot->len == 0)
        return REFUSE(err, "no instruction has any weight");
    view->rank = (view->rank + (to_cooler ? 1 : hot->len - 1)) % hot->len;
    go_to(view, hot->at[view->rank].key);
    return true;
}

/* From a target, it leads back to the jump that was followed, or else to the first that goes there.
 */
static bool follow_jump(struct assembly *view, struct ptop_error *err) {
    const uint32_t cursor = view->list.cursor, count = view->listing.rows.len;
    uint32_t row = cursor < count ? row_at(view, cursor)->jumps_to : PTOP_NO_ROW;
    if (row == PTOP_NO_ROW && view->jumped_from < count &&
        row_at(view, view->jumped_from)->jumps_to == cursor)
        row = view->jumped_from;
    for (uint32_t i = 0; row == PTOP_NO_ROW && i < count; i++)
        row = row_at(view, i)->jumps_to == cursor ? i : row;
    if (row == PTOP_NO_ROW)
        return REFUSE(err, "no jump in this listing starts or ends here");
    view->jumped_from = cursor;
    go_to(view, row);
    return true;
}

static enum reaction act(void *state, struct workspace *workspace, enum action_id action,
                         struct ptop_error *err) {
    (void)workspace;
    struct assembly *view = state;
    switch (action) {
    case ACT_NEXT_HOT_INSTRUCTION:
    case ACT_PREVIOUS_HOT_INSTRUCTION:
        return done_if(step_hot(view, action == ACT_NEXT_HOT_INSTRUCTION, err));
    case ACT_FOLLOW_JUMP:
        return done_if(follow_jump(view, err));
    default:
        return list_act(&view->list, action) ? REACTION_DONE : REACTION_IGNORED;
    }
}

static enum reaction point(void *state, struct workspace *workspace, const struct user_input *mouse,
                           struct ptop_error *err) {
    (void)workspace;
    (void)err;
    struct assembly *view = state;
    return list_point(&view->list, mouse) == LIST_MISSED ? REACTION_IGNORED : REACTION_DONE;
}

static void release(void *state) {
    struct assembly *view = state;
    ptop_assembly_free(&view->listing);
    source_file_free(&view->file);
    ptop_disassembler_free(&view->disassembler);
}

static const enum action_id footer[] = {ACT_NEXT_HOT_INSTRUCTION, ACT_PREVIOUS_HOT_INSTRUCTION,
                                        ACT_FOLLOW_JUMP, ACT_SHOW_SOURCE, ACT_NONE};

const struct view_ops assembly_panel = {
    .name = "Assembly",
    .context = IN_ASSEMBLY,
    .shown_by = ACT_SHOW_ASSEMBLY,
    .footer = footer,
    .state_size = sizeof(struct assembly),
    .show = show,
    .layout = layout,
    .draw = draw,
    .act = act,
    .point = point,
    .release = release,
};
