#include "importers/formats/folded/reader.h"

#include <inttypes.h>

#include "core/model/builder.h"
#include "core/model/loss_line.h"
#include "importers/encoding/count.h"
#include "importers/encoding/lines.h"
#include "importers/formats/folded/frame.h"
#include "importers/formats/folded/sniff.h"
#include "importers/symbols/origin.h"

enum { MOST_COUNTS = 2 };

struct reader {
    struct ptop_profile *profile;
    struct ptop_lines lines;
    uint32_t counts; /* on each line; the n-th belongs to the n-th measure and series */
    struct ptop_map location_of_name;
    uint64_t first_doubtful_comma; /* a line number, or 0 */
    bool has_decimal_comma, has_stacks;
    bool is_surely_folded; /* much other text has a number at the end of each line */
};

static bool find_location(struct reader *reader, struct ptop_text text, ptop_location_id *out,
                          struct ptop_error *err) {
    struct ptop_profile *profile = reader->profile;
    ptop_string_id spelling;
    TRY(ptop_intern_string(profile, text.len ? text : ptop_text_of(PTOP_UNKNOWN_FUNCTION),
                           &spelling, err));
    uint32_t *known = ptop_map_slot(&reader->location_of_name, spelling.i, err);
    TRY(known);
    out->i = *known;
    if (*known)
        return true;
    const struct ptop_folded_frame frame = ptop_parse_folded_frame(text);
    struct ptop_function function = {0};
    struct ptop_location location = {.line = frame.line,
                                     .flags = frame.is_inlined ? PTOP_LOCATION_INLINED : 0};
    reader->is_surely_folded |= frame.file.len > 0;
    TRY(ptop_intern_symbol(profile, frame.name, &function.name, err) &&
        (!frame.file.len || ptop_intern_string(profile, frame.file, &function.file, err)) &&
        ptop_intern_function(profile, &function, &location.function, err) &&
        ptop_intern_origin(profile, frame.origin, &location.category, err) &&
        ptop_intern_location(profile, &location, out, err));
    *known = out->i;
    return true;
}

static bool read_line(struct reader *reader, struct ptop_text line, struct ptop_error *err) {
    struct ptop_count counts[MOST_COUNTS] = {0};
    for (uint32_t i = reader->counts; i-- > 0;) {
        if (!ptop_take_count(&line, &counts[i])) {
            ptop_lines_skip(&reader->lines, reader->lines.number);
            return true;
        }
        reader->has_decimal_comma |= counts[i].comma == PTOP_DECIMAL_COMMA;
        if (counts[i].comma == PTOP_DOUBTFUL_COMMA && !reader->first_doubtful_comma)
            reader->first_doubtful_comma = reader->lines.number;
    }
    struct ptop_sample sample = {0};
    for (struct ptop_text name; line.len && ptop_text_split(&line, ';', &name);) {
        ptop_location_id location;
        reader->is_surely_folded |= sample.stack.i != 0;
        TRY(find_location(reader, name, &location, err) &&
            ptop_intern_stack(reader->profile, sample.stack, location, &sample.stack, err));
        reader->has_stacks = true;
    }
    for (uint32_t i = 0; i < reader->counts; i++) {
        sample.weight = counts[i].value;
        TRY(sample.weight == 0 ||
            ptop_series_add_sample(&reader->profile->threads.at[0].series.at[i], &sample, err));
    }
    return true;
}

static bool add_measures(struct ptop_profile *profile, const char *const *names, uint32_t count,
                         struct ptop_error *err) {
    ptop_thread_id thread;
    TRY(ptop_add_thread(profile, &thread, err) &&
        ptop_intern_string(profile, ptop_text_of(PTOP_ALL_THREADS),
                           &profile->threads.at[thread.i].name, err));
    for (uint32_t i = 0; i < count; i++) {
        struct ptop_series *series;
        TRY(ptop_intern_measure(profile, names[i], (struct ptop_measure){0},
                                &profile->default_measure, err) &&
            ptop_intern_series(profile, thread, profile->default_measure, &series, err));
    }
    return true;
}

static bool read_lines(struct reader *reader, struct ptop_error *err) {
    for (struct ptop_text line; ptop_lines_next(&reader->lines, &line);) {
        line = ptop_text_trim(line);
        if (ptop_text_is(line, PTOP_FOLDED_HEADING))
            reader->is_surely_folded = true;
        else if (ptop_text_strip_prefix(&line, "#"))
            TRY(ptop_loss_line_read(reader->profile, line, &(bool){0}, err));
        else
            TRY(!line.len || read_line(reader, line, err));
    }
    TRY(!reader->lines.failed);
    if (!reader->has_stacks)
        return PTOP_FAIL(err, PTOP_E_UNKNOWN_FORMAT, PTOP_KNOWN_FORMATS, PTOP_FORMATS_HINT,
                         "the input is text, but no line is a stack with a count");
    if (!reader->is_surely_folded)
        return PTOP_FAIL(
            err, PTOP_E_UNKNOWN_FORMAT, PTOP_KNOWN_FORMATS,
            "If it is a flat profile, a name and a count on each line, add --format folded.",
            "the input is text, but no line has a caller and a callee");
    TRY(!reader->first_doubtful_comma || reader->has_decimal_comma ||
        ptop_add_warning(reader->profile, err,
                         "the comma in the count on line %" PRIu64
                         " was read as a decimal point; if it parts thousands, remove it",
                         reader->first_doubtful_comma));
    return ptop_lines_warn(&reader->lines, "not ending in a count", reader->profile, err);
}

static bool read_counts(struct ptop_stream *in, const struct ptop_import *import,
                        const char *const *measures, uint32_t counts, struct ptop_error *err) {
    struct ptop_profile *profile = import->profile;
    struct reader reader = {profile, ptop_lines_of_stream(in, err), .counts = counts,
                            .is_surely_folded = import->options.format != PTOP_FORMAT_ANY};
    const bool ok = add_measures(profile, measures, counts, err) && read_lines(&reader, err);
    ptop_map_free(&reader.location_of_name);
    ptop_lines_free(&reader.lines);
    return ok;
}

static bool read_folded(struct ptop_stream *in, struct ptop_import *import,
                        struct ptop_error *err) {
    static const char *const measures[] = {"samples"};
    import->profile->format = "Folded stacks";
    return read_counts(in, import, measures, PTOP_COUNT(measures), err);
}

static bool read_differential(struct ptop_stream *in, struct ptop_import *import,
                              struct ptop_error *err) {
    static const char *const measures[MOST_COUNTS] = {"before", "after"};
    import->profile->format = "Differential folded stacks";
    return read_counts(in, import, measures, PTOP_COUNT(measures), err);
}

const struct ptop_importer ptop_folded_importer = {ptop_sniff_folded, read_folded};
const struct ptop_importer ptop_differential_importer = {ptop_sniff_differential,
                                                         read_differential};
