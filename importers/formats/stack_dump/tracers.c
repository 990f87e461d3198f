/* bpftrace prints stacks as the keys of maps; bcc's tools and DTrace print them above a count. */
#include "core/model/builder.h"
#include "importers/formats/stack_dump/dump.h"

enum { SHORTEST_ADDRESS = 6 };

static bool is_indented(struct ptop_text line) {
    return line.len && ptop_is_blank(line.at[0]);
}

static bool add_frame(struct stack_dump *dump, struct ptop_text name) {
    name = ptop_text_trim(name);
    size_t digits = 0;
    while (digits < name.len &&
           (ptop_is_digit(name.at[digits]) || (name.at[digits] >= 'a' && name.at[digits] <= 'f')))
        digits++;
    if (digits >= SHORTEST_ADDRESS && digits < name.len && ptop_is_blank(name.at[digits]))
        name = ptop_text_trim(ptop_text_slice(name, digits, name.len));
    if (ptop_text_strip_prefix(&name, "b'")) /* some of bcc's tools print Python's bytes */
        ptop_text_strip_suffix(&name, "'");
    return dump_add_frame(dump, (struct dump_frame){.name = dump_without_offset(name)});
}

static void skip_open_stack(struct stack_dump *dump) {
    if (dump->is_open && dump->frames.ends.len)
        ptop_lines_skip(&dump->lines, dump->first_line);
    dump->is_open = false;
}

/* "@name[" or "@name[key," */
static bool parse_opening(struct ptop_text line, struct ptop_text *name, struct ptop_text *keys) {
    TRY(ptop_text_strip_prefix(&line, "@") && dump_cut(line, "[", name, keys));
    for (size_t i = 0; i < name->len; i++)
        TRY(ptop_is_word_byte(name->at[i]));
    return !keys->len || keys->at[keys->len - 1] == ',';
}

static bool is_map(struct ptop_text previous, struct ptop_text line) {
    struct ptop_text name, keys;
    return is_indented(line) && parse_opening(previous, &name, &keys);
}

static bool add_keys(struct stack_dump *dump, struct ptop_text keys) {
    for (struct ptop_text key; keys.len && ptop_text_split(&keys, ',', &key);)
        TRY(dump_add_label(dump, ptop_text_of("key"), ptop_text_trim(key)));
    return true;
}

static bool read_map_line(struct stack_dump *dump, struct ptop_text line) {
    struct ptop_text name, keys, digits;
    if (parse_opening(line, &name, &keys)) {
        skip_open_stack(dump);
        dump_open(dump);
        return ptop_intern_string(dump->profile, name, &dump->measure, dump->err) &&
               add_keys(dump, keys);
    }
    if (!dump->is_open || !line.len)
        return true;
    if (line.at[0] != ',' && line.at[0] != ']')
        return !is_indented(line) || add_frame(dump, line);
    if (!dump_cut_last(line, ']', &keys, &digits) || !ptop_text_strip_prefix(&digits, ":"))
        return add_keys(dump, line);
    uint64_t count;
    if (!ptop_text_to_u64(ptop_text_trim(digits), &count)) {
        skip_open_stack(dump);
        return true;
    }
    dump->weight = (double)count;
    return add_keys(dump, keys) && dump_close(dump);
}

/* "-    app (900)" */
static bool parse_process(struct ptop_text line, struct ptop_text *name, struct ptop_text *pid) {
    line = ptop_text_trim(line);
    return ptop_text_strip_prefix(&line, "- ") && ptop_text_strip_suffix(&line, ")") &&
           dump_cut_last(line, '(', name, pid) && ptop_text_to_u64(*pid, &(uint64_t){0});
}

static bool is_block(struct ptop_text previous, struct ptop_text line) {
    struct ptop_text name, pid;
    if (dump_starts(previous, "Tracing ") && dump_holds(previous, " functions for \""))
        return true; /* stackcount, whose blocks have no mark of their own */
    return is_indented(previous) && is_indented(line) &&
           ptop_text_to_u64(ptop_text_trim(line), &(uint64_t){0}) &&
           (parse_process(previous, &name, &pid) || dump_holds(previous, "`"));
}

static bool read_block_line(struct stack_dump *dump, struct ptop_text line) {
    struct ptop_text name, pid;
    uint64_t count;
    if (!is_indented(line)) {
        /* DTrace's heading and its other keys are set off in the same way, and have no count. */
        dump->is_open = false;
        return true;
    }
    if (!dump->is_open)
        dump_open(dump);
    line = ptop_text_trim(line);
    if (ptop_text_to_u64(line, &count)) {
        dump->weight = (double)count;
        return dump_close(dump);
    }
    if (parse_process(line, &name, &pid))
        return ptop_intern_string(dump->profile, ptop_text_trim(name), &dump->thread_name,
                                  dump->err) &&
               ptop_intern_string(dump->profile, pid, &dump->pid, dump->err);
    return ptop_text_is(line, "--") || add_frame(dump, line);
}

const struct dump_dialect dump_bpftrace = {"bpftrace stacks", is_map, read_map_line, false};
const struct dump_dialect dump_blocks = {"bcc or DTrace stacks", is_block, read_block_line, false};
