/* The thread dumps of jstack, jcmd Thread.print and SIGQUIT. */
#include "core/model/builder.h"
#include "core/model/program/thread_states.h"
#include "importers/formats/stack_dump/dump.h"
#include "importers/symbols/jit_names.h"

/* A report of a deadlock repeats stacks, under names that have none of these details. */
static bool parse_heading(struct ptop_text line, struct ptop_text *name,
                          struct ptop_text *details) {
    line = ptop_text_trim(line);
    return ptop_text_strip_prefix(&line, "\"") && dump_cut_last(line, '"', name, details) &&
           (dump_holds(*details, " tid=") || dump_holds(*details, " prio=") ||
            dump_holds(*details, " Id="));
}

static bool is_thread(struct ptop_text previous, struct ptop_text line) {
    struct ptop_text name, details;
    line = ptop_text_trim(line);
    return (dump_starts(line, "java.lang.Thread.State: ") || dump_starts(line, "at ")) &&
           parse_heading(previous, &name, &details);
}

/* "java.util.HashMap.put(java.base@17/HashMap.java:610)". The module may also come first. */
static bool add_frame(struct stack_dump *dump, struct ptop_text call) {
    struct dump_frame frame = {.origin = PTOP_ORIGIN_JAVA};
    struct ptop_text class, method, before, after;
    if (!dump_cut(call, "(", &call, &frame.source) || !dump_cut_last(call, '.', &class, &method)) {
        ptop_lines_skip(&dump->lines, dump->lines.number);
        return true;
    }
    if (dump_cut_last(class, '/', &before, &after) && ptop_count_digits(after))
        class = before; /* a lambda's address */
    dump_cut_last(class, '/', &before, &class);
    dump_cut(frame.source, ")", &frame.source, &after);
    dump_cut_last(frame.source, '/', &before, &frame.source);
    if (!dump_holds(frame.source, ".")) /* "Native Method" or "Unknown Source" */
        frame.source.len = 0;
    dump->text.len = 0;
    TRY(ptop_java_name(class, method, &dump->text, dump->err));
    frame.name = ptop_buffer_text(&dump->text);
    return dump_add_frame(dump, frame);
}

static bool read_line(struct stack_dump *dump, struct ptop_text line) {
    struct ptop_text name, details, rest;
    if (parse_heading(line, &name, &details)) {
        TRY(dump_close(dump));
        dump_open(dump);
        if (dump_cut(details, " nid=", &rest, &details)) {
            dump_cut(details, " ", &details, &rest);
            TRY(ptop_intern_string(dump->profile, details, &dump->tid, dump->err));
        }
        return ptop_intern_string(dump->profile, name, &dump->thread_name, dump->err);
    }
    line = ptop_text_trim(line);
    if (!dump->is_open)
        return true;
    if (ptop_text_strip_prefix(&line, "at "))
        return add_frame(dump, line);
    if (ptop_text_strip_prefix(&line, "java.lang.Thread.State: ")) {
        dump_cut(line, " ", &line, &rest);
        return dump_add_label(dump, ptop_text_of(PTOP_STATE_LABEL), line);
    }
    return (line.len && line.at[0] != '"') || dump_close(dump);
}

const struct dump_dialect dump_java = {"Java thread dump", is_thread, read_line, true};
