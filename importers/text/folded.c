#include "importers/text/folded.h"

#include <inttypes.h>

#include "core/builder.h"
#include "core/loss_line.h"
#include "importers/origin.h"
#include "importers/text/count.h"
#include "importers/text/folded_sniff.h"
#include "importers/text/lines.h"

enum { MOST_COUNTS = 2 };

struct reader {
    struct ptop_profile *profile;
    struct ptop_lines lines;
    uint32_t counts; /* on each line; the n-th belongs to the n-th measure and series */
    struct ptop_map location_of_name;
    uint64_t first_doubtful_comma; /* a line number, or 0 */
    bool has_decimal_comma, has_stacks;
};

/* FlameGraph and async-profiler mark the kind of a frame at the end of its name. */
static enum ptop_origin origin_of(struct ptop_text name) {
    static const char *const compiled[] = {"_[j]", "_[i]", "_[0]", "_[1]"};
    for (size_t i = 0; i < PTOP_COUNT(compiled); i++)
        if (ptop_text_strip_suffix(&name, compiled[i]))
            return PTOP_ORIGIN_JIT;
    return ptop_text_strip_suffix(&name, "_[k]") ? PTOP_ORIGIN_KERNEL : PTOP_ORIGIN_PROGRAM;
}

/* py-spy's "work (jobs.py:15)". */
static bool find_source(struct ptop_text name, struct ptop_text *file, uint32_t *line) {
    TRY(ptop_text_strip_suffix(&name, ")"));
    const char *open = memmem(name.at, name.len, " (", 2), *colon = memrchr(name.at, ':', name.len);
    uint64_t number;
    TRY(open && colon && colon > open &&
        ptop_text_to_u64(ptop_text_slice(name, (size_t)(colon + 1 - name.at), name.len), &number) &&
        number <= UINT32_MAX);
    *file = (struct ptop_text){open + 2, (size_t)(colon - open - 2)};
    *line = (uint32_t)number;
    return true;
}

static bool find_location(struct reader *reader, struct ptop_text name, ptop_location_id *out,
                          struct ptop_error *err) {
    struct ptop_profile *profile = reader->profile;
    struct ptop_function function = {0};
    TRY(ptop_intern_string(profile, name.len ? name : ptop_text_of(PTOP_UNKNOWN_FUNCTION),
                           &function.name, err));
    uint32_t *known = ptop_map_slot(&reader->location_of_name, function.name.i, err);
    TRY(known);
    out->i = *known;
    if (*known)
        return true;
    struct ptop_location location = {0};
    struct ptop_text file;
    TRY(!find_source(name, &file, &location.line) ||
        ptop_intern_string(profile, file, &function.file, err));
    TRY(ptop_intern_function(profile, &function, &location.function, err) &&
        ptop_intern_origin(profile, origin_of(name), &location.category, err) &&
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
        if (ptop_text_strip_prefix(&line, "#"))
            TRY(ptop_loss_line_read(reader->profile, line, &(bool){0}, err));
        else
            TRY(!line.len || read_line(reader, line, err));
    }
    TRY(!reader->lines.failed);
    if (!reader->has_stacks)
        return PTOP_FAIL(err, PTOP_E_UNKNOWN_FORMAT, PTOP_KNOWN_FORMATS, PTOP_FORMATS_HINT,
                         "the input is text, but no line is a stack with a count");
    TRY(!reader->first_doubtful_comma || reader->has_decimal_comma ||
        ptop_add_warning(reader->profile, err,
                         "the comma in the count on line %" PRIu64
                         " was read as a decimal point; if it parts thousands, remove it",
                         reader->first_doubtful_comma));
    return ptop_lines_warn(&reader->lines, "not ending in a count", reader->profile, err);
}

static bool read_counts(struct ptop_stream *in, struct ptop_profile *profile,
                        const char *const *measures, uint32_t counts, struct ptop_error *err) {
    struct reader reader = {profile, ptop_lines_of_stream(in, err), .counts = counts};
    const bool ok = add_measures(profile, measures, counts, err) && read_lines(&reader, err);
    ptop_map_free(&reader.location_of_name);
    ptop_lines_free(&reader.lines);
    return ok;
}

static bool read_folded(struct ptop_stream *in, struct ptop_import *import,
                        struct ptop_error *err) {
    static const char *const measures[] = {"samples"};
    import->profile->format = "Folded stacks";
    return read_counts(in, import->profile, measures, PTOP_COUNT(measures), err);
}

static bool read_differential(struct ptop_stream *in, struct ptop_import *import,
                              struct ptop_error *err) {
    static const char *const measures[MOST_COUNTS] = {"before", "after"};
    import->profile->format = "Differential folded stacks";
    return read_counts(in, import->profile, measures, PTOP_COUNT(measures), err);
}

const struct ptop_importer ptop_folded_importer = {ptop_sniff_folded, read_folded};
const struct ptop_importer ptop_differential_importer = {ptop_sniff_differential,
                                                         read_differential};
