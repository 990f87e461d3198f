#include "core/base/path.h"
#include "record/collector/procfs.h"
#include "record/launch/refusal.h"
#include "record/launch/snapshot.h"
#include "tui/cli/command.h"
#include "tui/remote/client.h"
#include "tui/text/command_line.h"

enum { MOST_NAMED_THREADS = 8, MOST_REPEATS_SHOWN = 2 };

struct dump {
    struct ptop_snapshot snapshot;
    struct ptop_buffer command, text;
};

struct call {
    const struct ptop_location *location;
    const char *name, *file, *library;
};

static struct call call_of(const struct ptop_profile *profile, ptop_stack_id stack) {
    const struct ptop_location *location =
        &profile->locations.at[profile->stacks.location[stack.i].i];
    return (struct call){location, ptop_function_name(profile, location->function),
                         ptop_string(profile, profile->functions.at[location->function.i].file),
                         ptop_function_library(profile, location->function)};
}

static uint32_t group_end(const struct ptop_snapshot *snapshot, uint32_t first) {
    do
        first++;
    while (first < snapshot->threads.len && !snapshot->threads.at[first].starts_group);
    return first;
}

static bool print_heading(struct page *page, struct dump *dump, uint32_t first, uint32_t end,
                          struct ptop_error *err) {
    const struct ptop_thread_snapshot *threads = dump->snapshot.threads.at;
    struct ptop_buffer *text = &dump->text;
    text->len = 0;
    TRY(end - first == 1 || ptop_buffer_printf(text, err, "%u threads: ", end - first));
    for (uint32_t i = first; i < PTOP_MIN(end, first + MOST_NAMED_THREADS); i++)
        TRY(ptop_buffer_printf(text, err, "%s%d %s", i == first ? "" : ", ", threads[i].tid,
                               threads[i].name));
    const bool is_on_disk = strcmp(threads[first].state, "disk") == 0;
    page_end_line(page);
    page_words(page, "%s%s%s: %s%s%s%s", end - first == 1 ? "Thread " : "", text->at,
               end - first > MOST_NAMED_THREADS ? " and more" : "",
               is_on_disk ? "waiting for a disk" : threads[first].state,
               *threads[first].waits_in ? " (" : "", threads[first].waits_in,
               *threads[first].waits_in ? ")" : "");
    return true;
}

static bool print_call(struct page *page, struct call call, struct ptop_buffer *place,
                       struct ptop_error *err) {
    place->len = 0;
    TRY(call.location->line ? ptop_buffer_printf(place, err, "%s:%u", ptop_base_name(call.file),
                                                 call.location->line)
                            : ptop_buffer_append(place, ptop_text_of(call.library), err));
    page_cells(page, "    ");
    page_function(page, call.name, ptop_buffer_text(place).at);
    return true;
}

static bool print_stack(struct page *page, struct dump *dump, ptop_stack_id stack,
                        struct ptop_error *err) {
    const struct ptop_profile *profile = dump->snapshot.profile;
    const struct ptop_stacks *stacks = &profile->stacks;
    for (uint32_t repeats = 0; stack.i; stack = stacks->parent[stack.i]) {
        TRY(++repeats > MOST_REPEATS_SHOWN ||
            print_call(page, call_of(profile, stack), &dump->text, err));
        if (stacks->location[stacks->parent[stack.i].i].i == stacks->location[stack.i].i)
            continue;
        if (repeats > MOST_REPEATS_SHOWN)
            page_words(page, "    ... and %u more of the same", repeats - MOST_REPEATS_SHOWN);
        repeats = 0;
    }
    return true;
}

static bool print(struct page *page, struct dump *dump, struct ptop_error *err) {
    const struct ptop_snapshot *snapshot = &dump->snapshot;
    const struct ptop_profile *profile = snapshot->profile;
    page_field(page, "Process", "%d %s", snapshot->pid, ptop_buffer_text(&dump->command).at);
    page_field(page, "Threads", "%u; each stack has its innermost call first",
               snapshot->threads.len);
    for (uint32_t i = 0; i < snapshot->warning_count; i++)
        page_field(page, "Warning", "%s", ptop_string(profile, profile->warnings.at[i]));
    for (uint32_t first = 0, end; first < snapshot->threads.len; first = end) {
        const ptop_stack_id stack = snapshot->threads.at[first].stack;
        end = group_end(snapshot, first);
        TRY(print_heading(page, dump, first, end, err) && print_stack(page, dump, stack, err));
        if (!stack.i)
            page_words(page, "    Its stack could not be read.");
    }
    return true;
}

static void emit_stack(struct emitter *json, const struct ptop_profile *profile,
                       ptop_stack_id stack) {
    emit_list(json, "stack");
    for (; stack.i; stack = profile->stacks.parent[stack.i]) {
        const struct call call = call_of(profile, stack);
        emit_object(json, NULL);
        emit_string(json, "name", call.name);
        emit_optional_string(json, "library", call.library);
        emit_optional_string(json, "file", call.file);
        if (call.location->line)
            emit_count(json, "line", call.location->line);
        /* The stack's own category may be that of the thread's state. */
        const ptop_category_id own = call.location->category;
        emit_string(json, "category",
                    ptop_category_name(profile, own.i ? own : profile->stacks.category[stack.i]));
        if (call.location->flags & PTOP_LOCATION_INLINED)
            emit_bool(json, "inlined", true);
        emit_end_object(json);
    }
    emit_end_list(json);
}

static void emit(struct emitter *json, const struct dump *dump) {
    const struct ptop_snapshot *snapshot = &dump->snapshot;
    const struct ptop_thread_snapshot *threads = snapshot->threads.at;
    emit_object(json, NULL);
    emit_string(json, "query", "dump");
    emit_integer(json, "pid", snapshot->pid);
    emit_string(json, "command", ptop_buffer_text(&dump->command).at);
    emit_list(json, "warnings");
    for (uint32_t i = 0; i < snapshot->warning_count; i++)
        emit_string(json, NULL, ptop_string(snapshot->profile, snapshot->profile->warnings.at[i]));
    emit_end_list(json);
    emit_list(json, "groups");
    for (uint32_t first = 0, end; first < snapshot->threads.len; first = end) {
        end = group_end(snapshot, first);
        emit_object(json, NULL);
        emit_string(json, "state", threads[first].state);
        emit_optional_string(json, "waitsIn", threads[first].waits_in);
        emit_list(json, "threads");
        for (uint32_t i = first; i < end; i++) {
            emit_object(json, NULL);
            emit_integer(json, "tid", threads[i].tid);
            emit_string(json, "name", threads[i].name);
            emit_end_object(json);
        }
        emit_end_list(json);
        emit_stack(json, snapshot->profile, threads[first].stack);
        emit_end_object(json);
    }
    emit_end_list(json);
    emit_end_object(json);
}

static bool run(struct request *request, struct ptop_error *err) {
    const struct settings *settings = request->settings;
    uint64_t pid;
    if (settings->operands.len != 1 ||
        !ptop_text_to_u64(ptop_text_of(settings->operands.at[0]), &pid) || pid > INT32_MAX)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "the id of a running process",
                         "Write it as in ptop dump 1234, or ptop dump \"$(pgrep -n NAME)\".",
                         "dump takes one process id");
    if (settings->host)
        return client_run(&dump_command, request, err);
    const struct ptop_record_options options = {
        .symbol_directories = settings->symbol_directories.at,
        .symbol_directory_count = settings->symbol_directories.len};
    struct dump dump = {0};
    ptop_process_read((int32_t)pid, "cmdline", &dump.text);
    bool done = ptop_check_process((int32_t)pid, err) &&
                command_line_append_words(&dump.command, ptop_buffer_text(&dump.text), err) &&
                ptop_snapshot_take((int32_t)pid, &options, &dump.snapshot, err);
    if (done && settings->json)
        emit(&request->json, &dump);
    else
        done = done && print(&request->page, &dump, err);
    ptop_snapshot_free(&dump.snapshot);
    ptop_buffer_free(&dump.command);
    ptop_buffer_free(&dump.text);
    return done;
}

const struct command dump_command = {
    .name = "dump",
    .operands = "PID",
    .summary = "Print the stack of each thread of a running process",
    .description = "Prints the state and the current stack of each thread. Python's functions are "
                   "shown among the native ones. Threads with the same state and stack are printed "
                   "as one group. The main thread comes first, and then the smallest groups. The "
                   "command needs the same rights as a debugger. It does not disturb a waiting "
                   "thread, and stops a running thread for well under a millisecond.",
    .examples = {{"See where process 1234 hangs", "ptop dump 1234"},
                 {"Do the same on another machine", "ptop dump --host server 1234"}},
    .options = OPTION_BIT(OPTION_HOST),
    .opens_its_inputs = true,
    .run = run,
};
