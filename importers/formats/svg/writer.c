/* A flame graph, callers on top, that needs no other file. It is whole without its script. */
#include <math.h>
#include <stdlib.h>

#include "core/base/utf8.h"
#include "core/extract/extract.h"
#include "core/model/facts.h"
#include "importers/formats/export_job.h"
#include "importers/formats/svg/script.h"

enum { PAGE_WIDTH = 1200, MARGIN = 10, GRAPH_WIDTH = PAGE_WIDTH - 2 * MARGIN };
enum { LINE = 18, ROW = 17, PADDING = 3, HEADING_COLUMNS = 140 };
static const double column_width = 7.25, narrowest = 0.1;

struct box {
    double width;   /* the weight in it that is above 0 */
    double x, used; /* in pixels; `used` by its callees so far */
    uint32_t depth;
};

struct drawing {
    struct export_job *job;
    const struct ptop_result *result;
    struct box *boxes;          /* by call */
    PTOP_ARRAY(uint32_t) shown; /* callers first, then by name */
    double scale;
    uint32_t depth, hidden;
    bool has_negative, has_categories;
};

static int by_caller_and_name(const void *left, const void *right, void *context) {
    const struct ptop_result *result = ((const struct drawing *)context)->result;
    const struct ptop_calls *calls = &result->calls;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (calls->parent[a].i != calls->parent[b].i)
        return calls->parent[a].i < calls->parent[b].i ? -1 : 1;
    return strcmp(ptop_function_name(result->profile, calls->function[a]),
                  ptop_function_name(result->profile, calls->function[b]));
}

static bool lay_out(struct drawing *drawing) {
    const struct ptop_calls *calls = &drawing->result->calls;
    TRY(PTOP_NEW(drawing->boxes, calls->len, drawing->job->err) &&
        PTOP_RESERVE(&drawing->shown, calls->len, drawing->job->err));
    struct box *boxes = drawing->boxes;
    for (uint32_t call = calls->len - 1; call > 0; call--) {
        drawing->has_negative |= calls->self[call] < 0;
        drawing->has_categories |= calls->category[call].i != calls->category[1].i;
        boxes[call].width += fmax(calls->self[call], 0);
        boxes[calls->parent[call].i].width += boxes[call].width;
    }
    drawing->scale = isnormal(boxes[0].width) ? GRAPH_WIDTH / boxes[0].width : 0;
    for (uint32_t call = 1; call < calls->len; call++) {
        if (boxes[call].width * drawing->scale >= narrowest)
            drawing->shown.at[drawing->shown.len++] = call;
        else
            drawing->hidden += boxes[call].width > 0;
    }
    qsort_r(drawing->shown.at, drawing->shown.len, sizeof *drawing->shown.at, by_caller_and_name,
            drawing);
    boxes[0].x = MARGIN;
    for (uint32_t i = 0; i < drawing->shown.len; i++) {
        struct box *box = &boxes[drawing->shown.at[i]];
        struct box *caller = &boxes[calls->parent[drawing->shown.at[i]].i];
        box->x = caller->x + caller->used;
        box->depth = caller->depth + 1;
        caller->used += box->width * drawing->scale;
        drawing->depth = PTOP_MAX(drawing->depth, box->depth);
    }
    return true;
}

/* An escape is wide, and so are the scripts of East Asia. The script has the same rule. */
static size_t columns_of(uint32_t code_point) {
    return code_point < ' ' || code_point == 0x7F || ptop_is_raw_byte(code_point) ? 4
           : code_point >= 0x2E80                                                 ? 2
                                                                                  : 1;
}

static void put_within(struct output *out, struct ptop_text text, size_t columns) {
    size_t used = 0, head = 0;
    for (struct ptop_text rest = text; rest.len && used <= columns;) {
        used += columns_of(ptop_utf8_take(&rest));
        head = used < columns ? text.len - rest.len : head;
    }
    put_spelt(out, used <= columns ? text : ptop_text_slice(text, 0, head), AS_MARKUP);
    put(out, used <= columns ? "" : "\u2026");
}

static void put_weight(const struct drawing *drawing, double weight) {
    struct output *out = drawing->job->out;
    const enum ptop_unit unit = drawing->result->scope.measure.unit;
    put_real(out, unit == PTOP_UNIT_NANOSECONDS ? weight / PTOP_NS_PER_MS : weight);
    if (unit == PTOP_UNIT_NANOSECONDS)
        put(out, " ms");
    else if (unit != PTOP_UNIT_COUNT)
        put_format(out, " %s%s", unit == PTOP_UNIT_BYTES ? "byte" : "sample",
                   weight == 1 ? "" : "s");
}

/* By category if there are several, else by library; the name varies the shade. */
static void put_fill(const struct drawing *drawing, uint32_t call) {
    static const uint32_t colors[PTOP_COLOR_COUNT] = {
        [PTOP_COLOR_GREY] = 0xD0D0D0,   [PTOP_COLOR_FAINT] = 0xECECEC,
        [PTOP_COLOR_RED] = 0xF59A8F,    [PTOP_COLOR_ORANGE] = 0xF8B672,
        [PTOP_COLOR_YELLOW] = 0xF3DC7C, [PTOP_COLOR_GREEN] = 0xA4D894,
        [PTOP_COLOR_CYAN] = 0x94DCE0,   [PTOP_COLOR_BLUE] = 0x9CC2F2,
        [PTOP_COLOR_PURPLE] = 0xC4AEEE, [PTOP_COLOR_MAGENTA] = 0xEEA8D8,
        [PTOP_COLOR_BROWN] = 0xD6B996};
    const struct ptop_profile *profile = drawing->job->profile;
    const struct ptop_calls *calls = &drawing->result->calls;
    const char *library = ptop_function_library(profile, calls->function[call]);
    const char *name = ptop_function_name(profile, calls->function[call]);
    const uint32_t shade = ptop_hash_bytes(name, strlen(name));
    uint32_t color = PTOP_COLOR_RED + shade % (PTOP_COLOR_GREEN - PTOP_COLOR_RED);
    if (!call || drawing->has_categories)
        color = profile->categories.at[calls->category[call].i].color;
    else if (profile->resources.len > 2)
        color = PTOP_COLOR_RED +
                ptop_hash_bytes(library, strlen(library)) % (PTOP_COLOR_COUNT - PTOP_COLOR_RED);
    put_format(drawing->job->out, " fill=\"#%06x\"", colors[color] - 0x050505 * (shade >> 30));
}

static void put_box(const struct drawing *drawing, uint32_t call, uint64_t top) {
    struct output *out = drawing->job->out;
    const struct ptop_calls *calls = &drawing->result->calls;
    const struct box *box = &drawing->boxes[call];
    const struct ptop_text name = ptop_text_of(
        call ? ptop_function_name(drawing->job->profile, calls->function[call]) : "all");
    const double width = call ? box->width * drawing->scale : GRAPH_WIDTH;
    const double y = (double)(top + (uint64_t)box->depth * ROW);
    const double columns = (width - 2 * PADDING) / column_width;
    put(out, "<g><title>");
    put_spelt(out, name, AS_MARKUP);
    put(out, " (");
    put_weight(drawing, box->width);
    put_format(out, ", %.2f%%)</title><rect x=\"%.3f\" y=\"%.0f\" width=\"%.3f\" height=\"%d\"",
               100 * width / GRAPH_WIDTH, box->x, y, width, ROW - 1);
    put_fill(drawing, call);
    put(out, width > 2 ? " stroke=\"#fff\" stroke-width=\"0.6\"" : "");
    put_format(out, "/><text x=\"%.3f\" y=\"%.0f\">", box->x + PADDING, y + ROW - 5);
    if (columns >= 3)
        put_within(out, name, (size_t)columns);
    put(out, "</text></g>\n");
}

static void put_heading(struct output *out, const char *attributes, int line,
                        struct ptop_text text) {
    put_format(out, "<text x=\"%d\" y=\"%d\"%s>", MARGIN, MARGIN / 2 + LINE * line, attributes);
    put_within(out, text, HEADING_COLUMNS);
}

static void put_page(const struct drawing *drawing) {
    const struct export_job *job = drawing->job;
    struct output *out = job->out;
    const struct ptop_text query = ptop_fact(job->profile, PTOP_QUERY_FACT);
    const int status_line = 3 + (job->losses.len != 0);
    const uint64_t top = (uint64_t)status_line * LINE + MARGIN + PADDING;
    const double height = (double)(top + ((uint64_t)drawing->depth + 1) * ROW + MARGIN);
    put_format(out,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
               "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" "
               "viewBox=\"0 0 %d %.0f\" font-family=\"monospace\" font-size=\"12\">\n"
               "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
               PAGE_WIDTH, height, PAGE_WIDTH, height);
    put_heading(out, " font-weight=\"bold\"", 1,
                ptop_text_of(job->options->title ? job->options->title : "Flame graph"));
    put(out, "</text>\n");
    put_heading(out, " fill=\"#555\"", 2, export_text(job, drawing->result->scope.measure.name));
    put(out, drawing->result->scope.measure.name.i ? ": " : "");
    put_weight(drawing, drawing->boxes[0].width);
    put(out, query.len ? ", after " : "");
    put_within(out, query, HEADING_COLUMNS - 30);
    put(out, "</text>\n");
    if (job->losses.len) {
        put_heading(out, " fill=\"#b00\"", 3, job->losses);
        put(out, "</text>\n");
    }
    put_heading(out, " id=\"status\" fill=\"#555\"", status_line, ptop_text_of(""));
    put_format(out,
               "</text>\n<text id=\"find\" x=\"%d\" y=\"%d\" text-anchor=\"end\" fill=\"#05a\" "
               "cursor=\"pointer\"/>\n<g id=\"boxes\" cursor=\"pointer\">\n",
               PAGE_WIDTH - MARGIN, MARGIN / 2 + LINE);
    put_box(drawing, 0, top);
    for (uint32_t i = 0; i < drawing->shown.len && !out->failed; i++)
        put_box(drawing, drawing->shown.at[i], top);
    put_format(out,
               "</g>\n<script type=\"text/ecmascript\"><![CDATA[\n"
               "const margin = %d, full = %d, padding = %d, column = %g;\n",
               MARGIN, GRAPH_WIDTH, PADDING, column_width);
    put(out, svg_script);
    put(out, "]]></script>\n</svg>\n");
}

bool export_svg(struct export_job *job) {
    struct ptop_analysis *analysis = NULL;
    struct drawing drawing = {.job = job};
    bool ok = export_analyse(job, &analysis);
    drawing.result = ok ? ptop_analysis_result(analysis) : NULL;
    ok = ok && lay_out(&drawing);
    if (ok)
        put_page(&drawing);
    ok = ok && export_list_omissions(job, HOLDS_CATEGORIES) &&
         export_omit_count(job, drawing.hidden, "call", " narrower than 0.1 pixels") &&
         (!drawing.has_negative || export_omit(job, "negative weights"));
    free(drawing.boxes);
    free(drawing.shown.at);
    ptop_analysis_free(analysis);
    return ok;
}
