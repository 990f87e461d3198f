#include "core/model/program/processes.h"

#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/model/builder.h"

bool ptop_set_process(struct ptop_profile *profile, ptop_process_id id, struct ptop_process process,
                      struct ptop_error *err) {
    struct ptop_process_list *processes = &profile->processes;
    process.parent.i = PTOP_NO_ROW;
    process.label = process.name;
    processes->are_linked = false;
    TRY(id.i < processes->len || PTOP_PUSH(processes, err, process));
    processes->at[id.i] = process;
    return true;
}

ptop_string_id ptop_thread_process_label(const struct ptop_profile *profile, ptop_thread_id id) {
    const struct ptop_thread *thread = &profile->threads.at[id.i];
    return thread->process_plus_one ? profile->processes.at[thread->process_plus_one - 1].label
                                    : thread->process_name;
}

static bool needs_quotes(struct ptop_text word) {
    for (size_t i = 0; i < word.len; i++)
        if (!ptop_is_word_byte(word.at[i]) && !strchr("-+.,/:@%=", word.at[i]))
            return true;
    return word.len == 0;
}

static bool append_word(struct ptop_text word, struct ptop_buffer *out, struct ptop_error *err) {
    if (!needs_quotes(word))
        return ptop_buffer_append(out, word, err);
    TRY(ptop_buffer_append(out, ptop_text_of("'"), err));
    for (size_t i = 0; i < word.len; i++)
        TRY(ptop_buffer_append(
            out, word.at[i] == '\'' ? ptop_text_of("'\\''") : ptop_text_slice(word, i, i + 1),
            err));
    return ptop_buffer_append(out, ptop_text_of("'"), err);
}

bool ptop_command_quote(struct ptop_text arguments, struct ptop_buffer *out,
                        struct ptop_error *err) {
    /* A program that sets its own title pads it with NULs. */
    while (arguments.len && !arguments.at[arguments.len - 1])
        arguments.len--;
    struct ptop_text word;
    for (bool is_first = true; arguments.len && ptop_text_split(&arguments, '\0', &word);
         is_first = false)
        TRY((is_first || ptop_buffer_append(out, ptop_text_of(" "), err)) &&
            append_word(word, out, err));
    return true;
}

struct birth {
    int64_t time;
    ptop_string_id pid;
    ptop_process_id process;
};

static bool is_born_by(const struct birth *birth, ptop_string_id pid, int64_t time) {
    return birth->pid.i != pid.i ? birth->pid.i < pid.i : birth->time <= time;
}

static int by_pid_and_time(const void *left, const void *right) {
    const struct birth *a = left, *b = right;
    return is_born_by(b, a->pid, a->time) - is_born_by(a, b->pid, b->time);
}

/* Ids are reused, so the parent is the last with its id that started before the child. Start times
 * are inexact, so the first that started after it will do if there is none. */
static ptop_process_id find_parent(const struct birth *births, uint32_t count,
                                   const struct ptop_process *child) {
    uint32_t born;
    PTOP_BISECT(born, count, is_born_by(&births[born], child->parent_pid, child->life.start));
    born -= born > 0 && births[born - 1].pid.i == child->parent_pid.i;
    return child->parent_pid.i && born < count && births[born].pid.i == child->parent_pid.i
               ? births[born].process
               : (ptop_process_id){PTOP_NO_ROW};
}

static bool may_adopt(const struct ptop_process_list *processes, ptop_process_id parent,
                      uint32_t child) {
    for (uint32_t depth = 0; parent.i != PTOP_NO_ROW; parent = processes->at[parent.i].parent)
        TRY(parent.i != child && ++depth <= PTOP_DEEPEST_PROCESS);
    return true;
}

static bool link_parents(struct ptop_process_list *processes, struct ptop_error *err) {
    struct birth *births;
    TRY(PTOP_NEW(births, processes->len, err));
    for (uint32_t i = 0; i < processes->len; i++) {
        births[i] = (struct birth){processes->at[i].life.start, processes->at[i].pid, {i}};
        processes->at[i].parent.i = PTOP_NO_ROW;
    }
    qsort(births, processes->len, sizeof *births, by_pid_and_time);
    for (uint32_t i = 0; i < processes->len; i++) {
        const ptop_process_id parent = find_parent(births, processes->len, &processes->at[i]);
        if (may_adopt(processes, parent, i))
            processes->at[i].parent = parent;
    }
    free(births);
    return true;
}

/* Moves past the next word of a quoted command line. The word keeps its quotes. */
static bool take_word(struct ptop_text *rest, struct ptop_text *word) {
    size_t len = 0;
    for (bool is_quoted = false; len < rest->len && (is_quoted || rest->at[len] != ' '); len++) {
        if (rest->at[len] == '\'')
            is_quoted = !is_quoted;
        else if (rest->at[len] == '\\' && !is_quoted && len + 1 < rest->len)
            len++;
    }
    *word = ptop_text_slice(*rest, 0, len);
    *rest = ptop_text_slice(*rest, PTOP_MIN(len + 1, rest->len), rest->len);
    return len > 0;
}

static struct ptop_text arguments_of(const struct ptop_profile *profile,
                                     const struct ptop_process *process) {
    struct ptop_text rest = ptop_string_text(profile, process->command), program;
    take_word(&rest, &program);
    return rest;
}

/* How many processes of one name have a word. The word "" counts them all. */
struct tally {
    struct ptop_map counts;
    struct ptop_map last_counted; /* one more than a row, so that a repeated word counts once */
};

static uint64_t key_of(const struct ptop_process *process, struct ptop_text word) {
    return ptop_pair(process->name.i, ptop_hash_bytes(word.at, word.len));
}

static bool count_word(struct tally *tally, uint64_t key, uint32_t row, struct ptop_error *err) {
    uint32_t *last = ptop_map_slot(&tally->last_counted, key, err),
             *count = ptop_map_slot(&tally->counts, key, err);
    TRY(last && count);
    *count += *last != row + 1;
    *last = row + 1;
    return true;
}

static bool is_source_file(struct ptop_text word) {
    static const char *const endings[] = {
        ".c",  ".cc", ".cpp", ".cxx", ".C",  ".m",  ".mm", ".cu",  ".f",    ".f90", ".S",
        ".rs", ".go", ".py",  ".js",  ".ts", ".rb", ".pl", ".lua", ".java", ".sh",  ".php"};
    ptop_text_strip_suffix(&word, "'");
    for (size_t i = 0; i < PTOP_COUNT(endings); i++)
        if (ptop_text_strip_suffix(&word, endings[i]))
            return true;
    return false;
}

/* Best is a source file that some namesakes lack, then the operand that the fewest have, then a
 * source file that all share. The earlier word wins a tie. */
static struct ptop_text choose_argument(const struct ptop_profile *profile,
                                        const struct ptop_process *process,
                                        const struct ptop_map *counts) {
    struct ptop_text best = ptop_text_of("");
    const uint32_t namesakes = ptop_map_get(counts, key_of(process, best));
    uint32_t best_rank = UINT32_MAX;
    for (struct ptop_text rest = arguments_of(profile, process), word; take_word(&rest, &word);) {
        const uint32_t count = ptop_map_get(counts, key_of(process, word));
        const bool is_source = is_source_file(word);
        const uint32_t rank = is_source && count < namesakes ? 0 : count;
        if (word.at[0] != '-' && (is_source || count < namesakes) && rank < best_rank) {
            best = word;
            best_rank = rank;
        }
    }
    return best;
}

/* A path is cut to its file and folder, and anything else to its start. */
static struct ptop_text shorten(struct ptop_text word) {
    enum { LONGEST = 60 };
    if (ptop_text_strip_prefix(&word, "'"))
        ptop_text_strip_suffix(&word, "'");
    size_t start = word.len;
    for (int slashes = 0; start > 0 && (word.at[start - 1] != '/' || ++slashes < 2);)
        start--;
    start = memchr(word.at, ' ', word.len) ? 0 : start;
    size_t end = PTOP_MIN(word.len, start + LONGEST);
    while (end > start && end < word.len && (word.at[end] & 0xC0) == 0x80)
        end--;
    return ptop_text_slice(word, start, end);
}

static bool label_all(struct ptop_profile *profile, struct tally *tally, struct ptop_buffer *label,
                      struct ptop_error *err) {
    for (uint32_t i = 0; i < profile->processes.len; i++) {
        const struct ptop_process *process = &profile->processes.at[i];
        TRY(count_word(tally, key_of(process, ptop_text_of("")), i, err));
        for (struct ptop_text rest = arguments_of(profile, process), word; take_word(&rest, &word);)
            TRY(count_word(tally, key_of(process, word), i, err));
    }
    for (uint32_t i = 0; i < profile->processes.len; i++) {
        struct ptop_process *process = &profile->processes.at[i];
        const struct ptop_text word = shorten(choose_argument(profile, process, &tally->counts));
        label->len = 0;
        TRY(ptop_buffer_printf(label, err, "%s%s%.*s", ptop_string(profile, process->name),
                               word.len ? " " : "", PTOP_TEXT_ARG(word)) &&
            ptop_intern_string(profile, ptop_buffer_text(label), &process->label, err));
    }
    return true;
}

void ptop_link_processes(struct ptop_profile *profile) {
    if (profile->processes.are_linked || profile->processes.len == 0)
        return;
    struct ptop_error err;
    struct tally tally = {0};
    struct ptop_buffer label = {0};
    profile->processes.are_linked =
        link_parents(&profile->processes, &err) && label_all(profile, &tally, &label, &err);
    ptop_map_free(&tally.counts);
    ptop_map_free(&tally.last_counted);
    ptop_buffer_free(&label);
}
