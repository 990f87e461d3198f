/* importers/formats/ptop/tables.h: the tables of a .ptop file, as ptop-formats(5) gives them.
 * Tables and columns are numbered by their positions here, and the numbers never change: add only
 * at the end of a list. */
#ifndef PTOP_IMPORTERS_FORMATS_PTOP_TABLES_H
#define PTOP_IMPORTERS_FORMATS_PTOP_TABLES_H

#include <stdint.h>

/* What a column holds. That says how it is checked, and which coding suits it. */
enum cell_type {
    /* Rows of other tables, which a reader renumbers. */
    CELL_STRING,
    CELL_CATEGORY,
    CELL_LIBRARY,
    CELL_RESOURCE,
    CELL_FUNCTION,
    CELL_LOCATION,
    CELL_POSITION,
    CELL_LABELS,
    CELL_MEASURE,
    /* Rows that keep their numbers. */
    CELL_STACK,
    CELL_THREAD,
    CELL_COUNTER,
    CELL_CODE_BLOCK,
    CELL_PHASE,

    CELL_NUMBER, /* any 64 bits */
    CELL_SERIAL, /* the same, but near the one before */
    CELL_AMOUNT, /* below 2^63 */
    CELL_LINE,   /* below 2^32 */
    CELL_TEXT,   /* in memory, an index into the block's texts */
};
enum { RENUMBERED_TYPES = CELL_MEASURE + 1 };

/* A column whose name ends in _plus_one has 0 for "none". A real number is the sum of two columns:
 * a signed integer, and the bits of a double. */
/* clang-format off */
#define NATIVE_TABLES(TABLE, X)                                                                    \
    TABLE(STRINGS, string, X(text, TEXT))                                                          \
    TABLE(CATEGORIES, category, X(name, STRING) X(color, NUMBER))                                  \
    TABLE(LIBRARIES, library, X(name, STRING) X(path, STRING) X(debug_name, STRING)                \
          X(breakpad_id, STRING) X(build_id, STRING))                                              \
    TABLE(RESOURCES, resource, X(name, STRING) X(type, NUMBER))                                    \
    TABLE(FUNCTIONS, function, X(name, STRING) X(file, STRING) X(file_identity, STRING)            \
          X(resource, RESOURCE) X(line, LINE) X(column, LINE) X(flags, NUMBER))                    \
    TABLE(LOCATIONS, location, X(function, FUNCTION) X(address, SERIAL) X(library, LIBRARY)        \
          X(line, LINE) X(category, CATEGORY) X(flags, NUMBER))                                    \
    TABLE(STACKS, stack, X(location, LOCATION) X(rows_after_parent, NUMBER) X(category, CATEGORY)  \
          X(labels, LABELS))                                                                       \
    TABLE(MEASURES, measure, X(name, STRING) X(unit, NUMBER) X(kind, NUMBER) X(interval, AMOUNT)   \
          X(method_plus_one, NUMBER))                                                              \
    TABLE(STATE, state, X(status, NUMBER) X(dropped, AMOUNT) X(reason, STRING)                     \
          X(first_affected_frame, NUMBER) X(last_affected_frame, NUMBER)                           \
          X(default_category, CATEGORY) X(default_measure_plus_one, NUMBER)                        \
          X(has_phase_log, NUMBER) X(capture_id, STRING) X(frame_limit, AMOUNT)                    \
          X(event_limit, AMOUNT))                                                                  \
    TABLE(FACTS, fact, X(row, SERIAL) X(label, STRING) X(value, STRING))                           \
    TABLE(WARNINGS, warning, X(text, STRING))                                                      \
    TABLE(THREADS, thread, X(row, SERIAL) X(pid, STRING) X(tid, STRING) X(name, STRING)            \
          X(process_name, STRING) X(list_plus_one, NUMBER) X(process_plus_one, SERIAL))            \
    TABLE(SAMPLES, sample, X(time, SERIAL) X(thread, THREAD) X(measure, MEASURE) X(stack, STACK)   \
          X(weight, NUMBER) X(weight_bits, NUMBER) X(cpu, NUMBER) X(cpu_bits, NUMBER)              \
          X(variance_bits, NUMBER))                                                                \
    TABLE(SPANS, span, X(start, SERIAL) X(thread, THREAD) X(measure, MEASURE) X(stack, STACK)      \
          X(duration, AMOUNT) X(has_parent, NUMBER) X(frame_plus_one, SERIAL))                     \
    TABLE(MARKERS, marker, X(start, SERIAL) X(thread, THREAD) X(length, NUMBER) X(name, STRING)    \
          X(category, CATEGORY) X(kind, NUMBER) X(payload, TEXT) X(closing_payload, TEXT))         \
    TABLE(FIELDS, field, X(payload_type, STRING) X(key, STRING) X(label, STRING)                   \
          X(format, NUMBER))                                                                       \
    TABLE(LIST_ENTRIES, list_entry, X(string, STRING) X(list, NUMBER))                             \
    TABLE(COUNTERS, counter, X(name, STRING) X(description, STRING) X(pid, STRING)                 \
          X(unit, NUMBER))                                                                         \
    TABLE(READINGS, reading, X(time, SERIAL) X(counter, COUNTER) X(value, SERIAL)                  \
          X(value_bits, NUMBER))                                                                   \
    TABLE(FRAMES, frame, X(id, SERIAL) X(start, SERIAL) X(length, AMOUNT) X(duration, AMOUNT)      \
          X(first_record, SERIAL) X(record_count, NUMBER) X(thread_plus_one, NUMBER))              \
    TABLE(CATALOG, catalog, X(name, STRING) X(source, NUMBER))                                     \
    TABLE(PHASES, phase, X(name, STRING) X(source, NUMBER) X(parent_name, STRING)                  \
          X(parent_source, NUMBER))                                                                \
    TABLE(RECORDS, record, X(start_us, SERIAL) X(duration_us, NUMBER) X(phase, PHASE)              \
          X(skip_reason, STRING))                                                                  \
    TABLE(PROCESSES, process, X(row, SERIAL) X(pid, STRING) X(parent_pid, STRING) X(name, STRING)  \
          X(command, STRING) X(start, SERIAL) X(length_plus_one, NUMBER))                          \
    TABLE(POSITIONS, position, X(caller, SERIAL) X(function, STRING) X(file, STRING)               \
          X(line, LINE))                                                                           \
    TABLE(CODE_BLOCKS, code_block, X(library, LIBRARY) X(address, NUMBER) X(base, NUMBER)          \
          X(machine, LINE) X(name, STRING) X(bytes, TEXT))                                         \
    TABLE(CODE_LINES, code_line, X(offset, SERIAL) X(block, CODE_BLOCK) X(position, POSITION))     \
    TABLE(CODE_TARGETS, code_target, X(address, NUMBER) X(block, CODE_BLOCK) X(name, STRING))      \
    TABLE(LABELS, label, X(rest, SERIAL) X(key, STRING) X(value, STRING) X(unit, STRING)           \
          X(flags, NUMBER))                                                                        \
    TABLE(RENAMES, rename, X(location, LOCATION) X(function, FUNCTION) X(category, CATEGORY))
/* clang-format on */

#define AS_TABLE_NUMBER(NAME, name, columns) TABLE_##NAME,
enum native_table { NATIVE_TABLES(AS_TABLE_NUMBER, AS_NOTHING) TABLE_COUNT };

/* struct sample_row, and so on: one cell a column. */
#define AS_NOTHING(name, type)
#define AS_CELL(name, type) uint64_t name;
#define AS_ROW_TYPE(NAME, name, columns) \
    struct name##_row {                  \
        columns                          \
    };
NATIVE_TABLES(AS_ROW_TYPE, AS_CELL)

enum { MOST_COLUMNS = 11, MOST_MEASURES = 4096 };

struct native_layout {
    const char *name;
    unsigned width;
    struct {
        const char *name;
        enum cell_type type;
    } columns[MOST_COLUMNS];
};

extern const struct native_layout native_layouts[TABLE_COUNT];

#endif
