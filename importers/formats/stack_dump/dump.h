/* importers/formats/stack_dump/dump.h: what the dialects of stack dumps share. Each lists the leaf
 * first. */
#ifndef PTOP_IMPORTERS_FORMATS_STACK_DUMP_DUMP_H
#define PTOP_IMPORTERS_FORMATS_STACK_DUMP_DUMP_H

#include "importers/encoding/lines.h"
#include "importers/formats/stack_dump/frames.h"

struct stack_dump {
    struct ptop_profile *profile;
    struct ptop_error *err;
    struct ptop_lines lines;
    struct ptop_map thread_of_key; /* to a row plus one */
    struct ptop_buffer text;       /* for a dialect's own use */

    /* The stack that is being read. */
    bool is_open;
    bool counts_if_empty; /* Go hides the calls of its runtime, which may be all there are */
    uint64_t first_line;
    struct dump_frames frames;
    double weight;
    ptop_labels_id labels;
    ptop_string_id measure, thread_name, pid, tid;
};

struct dump_dialect {
    const char *format;
    /* Whether a line, after the one before it, shows that the text is in this dialect. */
    bool (*recognizes)(struct ptop_text previous, struct ptop_text line);
    bool (*read_line)(struct stack_dump *dump, struct ptop_text line);
    bool weighs_first; /* so that a stack which the text ends in still counts */
};

extern const struct dump_dialect dump_goroutines, dump_go_profile, dump_java, dump_bpftrace,
    dump_blocks;

/* Starts a stack of weight 1, and drops one that is open. */
void dump_open(struct stack_dump *dump);
bool dump_add_frame(struct stack_dump *dump, struct dump_frame frame);
bool dump_add_label(struct stack_dump *dump, struct ptop_text key, struct ptop_text value);
/* Adds the open stack to the profile, if there is one and it has a frame. */
bool dump_close(struct stack_dump *dump);

/* Splits the text around the first, or the last, occurrence. False if there is none. */
bool dump_cut(struct ptop_text text, const char *at, struct ptop_text *before,
              struct ptop_text *after);
bool dump_cut_last(struct ptop_text text, char at, struct ptop_text *before,
                   struct ptop_text *after);
bool dump_holds(struct ptop_text text, const char *part);
static inline bool dump_starts(struct ptop_text text, const char *prefix) {
    return ptop_text_strip_prefix(&text, prefix);
}
/* Without "+18" or "+0x12", and a module in parentheses after that. */
struct ptop_text dump_without_offset(struct ptop_text name);

#endif
