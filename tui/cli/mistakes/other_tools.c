#include "tui/cli/mistakes/other_tools.h"

static const char no_command[] =
    "To open a capture, give its name without a command. To print it as text, use ptop summary, "
    "ptop functions or ptop tree.";
static const char other_name[] = "In ptop, that option has another name.";

/* clang-format off */
static const struct foreign_command foreign_commands[] = {
    {"report view open show load import read analyze analyse explore", &explore_command, {NULL},
        no_command},
    {"run exec launch start profile prof sample stat trace collect capture", &record_command, {NULL},
        "ptop record runs a program and profiles it."},
    {"attach", &record_command, {NULL}, "ptop record -p attaches to a running process."},
    {"heap mem memory alloc leaks", &record_command, {"--allocations"},
        "ptop record --allocations records every malloc and free."},
    {"diff", &compare_command, {NULL}, "ptop compare shows what changed between two captures."},
    {"annotate disasm disassemble", &asm_command, {"--function", "main"},
        "ptop asm shows the instructions of one function, and ptop source shows its lines."},
    {"script collapse fold folded", &stacks_command, {NULL}, "ptop stacks prints folded stacks."},
    {"flamegraph flame svg export", &convert_command, {"-o", "profile.svg"},
        "ptop convert writes the format that the extension of -o names. An .svg is a flame graph."},
    {"info", &summary_command, {NULL}, "ptop summary describes a capture."},
    {"ps list", &top_command, {NULL}, "ptop top lists the running processes."},
    {"pstack jstack bt backtrace", &dump_command, {NULL},
        "ptop dump prints the stack of each thread of a running process."},
    {"version", &explore_command, {"--version"}, "The version is printed by an option."},
};

static const struct foreign_option foreign_options[] = {
    {"-g", true, false, OPTION_IS_NEEDLESS, NULL, "ptop always records whole call stacks."},
    {"--call-graph", true, true, OPTION_IS_NEEDLESS, NULL, "ptop always records whole call stacks."},
    {"-n --native", true, false, OPTION_IS_NEEDLESS, NULL, "ptop always records native code too."},
    {"-s --subprocesses", true, false, OPTION_IS_NEEDLESS, NULL,
        "ptop always follows the child processes that a program starts."},
    {"-d", true, true, OPTION_IS_RENAMED, "--duration", other_name},
    {"-r --rate", true, true, OPTION_IS_RENAMED, "--frequency", other_name},
    {"-i --idle --off-cpu", true, false, OPTION_IS_RENAMED, "--wall", other_name},
    {"-a --all-cpus", true, false, OPTION_MEANS_TOP, NULL,
        "ptop top shows what every process is doing. ptop record needs a program or a process id."},
    {"-i --input", false, true, OPTION_NAMES_INPUT, NULL, "Name the capture without an option."},
    {"--stdio --tui", false, false, OPTION_IS_NEEDLESS, NULL, no_command},
    {"-v", false, false, OPTION_IS_RENAMED, "--version", other_name},
};
/* clang-format on */

static bool is_listed(struct ptop_text word, const char *names) {
    struct ptop_text rest = ptop_text_of(names), name;
    while (ptop_text_split(&rest, ' ', &name))
        if (ptop_text_equal(name, word))
            return true;
    return false;
}

const struct foreign_command *foreign_command_named(const char *word) {
    for (size_t i = 0; i < PTOP_COUNT(foreign_commands); i++)
        if (is_listed(ptop_text_of(word), foreign_commands[i].names))
            return &foreign_commands[i];
    return NULL;
}

const struct foreign_option *foreign_option_named(struct ptop_text word, bool is_for_recording) {
    for (size_t i = 0; i < PTOP_COUNT(foreign_options); i++)
        if (foreign_options[i].is_for_recording == is_for_recording &&
            is_listed(word, foreign_options[i].names))
            return &foreign_options[i];
    return NULL;
}
