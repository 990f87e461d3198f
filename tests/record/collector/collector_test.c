/* A whole recording from scripted events, with no process: a made-up sampler at one end of the
 * collector, and a sink that keeps the profile at the other. */
#include <stdlib.h>

#include "core/model/builder.h"
#include "record/collector/collector.h"
#include "tests/support/probed.h"

enum { MS = PTOP_NS_PER_MS, PAGE = 4096, CODE = 0x500000, STACK = 0x9000 };

struct script {
    struct ptop_sampler sampler;
    PTOP_ARRAY(struct ptop_task_event) events;
    uint32_t next;
};

static struct script scripts[2];
static struct {
    struct ptop_sink sink;
    struct ptop_profile *profile;
    unsigned flushes, finishes;
    bool is_full;
} memory;

/* One event a round, so that each is in a batch of its own. */
static bool poll_script(struct ptop_sampler *sampler, struct ptop_round *round,
                        struct ptop_error *err) {
    struct script *script = (struct script *)sampler;
    round->counts.threads = 1;
    round->is_over =
        scripts[0].next == scripts[0].events.len && scripts[1].next == scripts[1].events.len;
    ptop_round_wake_at(round, round->now);
    return script->next == script->events.len ||
           ptop_round_emit(round, &script->events.at[script->next++], err);
}

static void free_script(struct ptop_sampler *sampler) {
    free(((struct script *)sampler)->events.at);
    *(struct script *)sampler = (struct script){0};
}

static bool start_memory(struct ptop_sink *sink, struct ptop_profile *profile, int32_t root_pid,
                         struct ptop_error *err) {
    memory.profile = profile;
    return true;
}

static bool flush_memory(struct ptop_sink *sink, bool is_hurried, struct ptop_error *err) {
    memory.flushes++;
    return !memory.is_full || PTOP_FAIL(err, PTOP_E_WRITE, "room", "Make room.", "it is full");
}

static bool is_blocked(const struct ptop_sink *sink) {
    return false;
}

static bool finish_memory(struct ptop_sink *sink, struct ptop_error *err) {
    memory.finishes++;
    return true;
}

static uint64_t close_memory(struct ptop_sink *sink, bool is_empty) {
    return 0;
}

static void free_memory(struct ptop_sink *sink) {
    memset(&memory, 0, sizeof memory);
}

static void release_collector(void *collector) {
    ptop_collector_free(collector);
}

static const struct ptop_outcome *record(struct ptop_record_options options) {
    static const struct ptop_sampler_ops script_ops = {.poll = poll_script, .free = free_script};
    static const struct ptop_sink_ops memory_ops = {start_memory,  flush_memory, is_blocked,
                                                    finish_memory, close_memory, free_memory};
    struct ptop_collector *collector;
    options.frequency = 1000;
    memory.sink.ops = &memory_ops;
    MUST(ptop_collector_new(&options, "script", &memory.sink, &collector, &test_error));
    own(collector, release_collector);
    for (size_t i = 0; i < PTOP_COUNT(scripts); i++) {
        scripts[i].sampler.ops = &script_ops;
        MUST(ptop_collector_add_sampler(collector, &scripts[i].sampler, &test_error));
    }
    MUST(ptop_collector_start(collector, 0, &test_error));
    return ptop_collector_join(collector);
}

/* No process has so high a pid. */
static struct ptop_task task(uint32_t image, int32_t pid, int32_t tid) {
    return (struct ptop_task){image, (1 << 30) + pid, (1 << 30) + tid};
}

static void say(struct ptop_task_event event) {
    MUST(PTOP_PUSH(&scripts[0].events, &test_error, event));
}

static void start(struct ptop_task who, int64_t ms, const char *name) {
    struct ptop_task_event naming = {PTOP_THREAD_NAME, who, ms * MS};
    memcpy(naming.name.text, name, strlen(name));
    say((struct ptop_task_event){PTOP_THREAD_START, who, ms * MS});
    say(naming);
}

/* A library with the functions NAME_outer and NAME_inner. */
struct library {
    const char *path;
    uint64_t outer, inner; /* where they are once it is mapped at CODE */
};

static struct library build_library(const char *name) {
    const char *path = format_text("%s/%s.so", new_folder(), name);
    const char *addresses =
        output_of("echo 'void %s_inner(void) {} void %s_outer(void) {}' | ${CC:-cc} -O0 -shared "
                  "-fPIC -xc - -o %s && "
                  "nm %s | grep -E '_(inner|outer)$' | sort -k 3 | cut -d ' ' -f 1",
                  name, name, path, path);
    char *rest;
    const uint64_t inner = CODE + strtoull(addresses, &rest, 16);
    return (struct library){path, CODE + strtoull(rest, NULL, 16), inner};
}

static void map(struct ptop_task who, int64_t ms, struct library library) {
    say((struct ptop_task_event){
        PTOP_PROCESS_MAP, who, ms * MS,
        .mapping = {CODE, CODE + 2 * PAGE, 0, ptop_text_of(library.path), true}});
}

/* At the first instruction of the inner function, which the outer one has called. */
static struct ptop_stack_sample sample_in(struct library library) {
    uint64_t *words = own(calloc(PTOP_MOST_REGISTERS + 1, sizeof *words), free),
             *registers = words + 1;
    words[0] = library.outer + 1;
    registers[ptop_x86_64.pc] = library.inner;
    registers[ptop_x86_64.sp] = STACK;
    return (struct ptop_stack_sample){.registers = registers,
                                      .stack = {(const uint8_t *)words, STACK, sizeof *words}};
}

static void run(struct ptop_task who, int64_t ms, struct library library) {
    say((struct ptop_task_event){PTOP_CPU_SAMPLE, who, ms * MS, .cpu = {sample_in(library), MS}});
}

/* A line for each thread: "process/thread: caller>leaf=ms ...". */
static const char *samples_of(uint32_t measure) {
    const struct ptop_profile *profile = memory.profile;
    const char *text = "";
    for (uint32_t i = 0; i < profile->threads.len; i++) {
        const struct ptop_thread *thread = &profile->threads.at[i];
        const struct ptop_series *series = ptop_thread_series(thread, (ptop_measure_id){measure});
        text = format_text("%s%s/%s:", text, ptop_string(profile, thread->process_name),
                           ptop_string(profile, thread->name));
        for (uint32_t row = 0; series && row < series->len; row++) {
            const ptop_stack_id leaf = series->stack[row], caller = profile->stacks.parent[leaf.i];
            text = format_text("%s %s>%s=%g", text,
                               ptop_function_name(profile, ptop_stack_function(profile, caller)),
                               ptop_function_name(profile, ptop_stack_function(profile, leaf)),
                               ptop_sample_weight(series, row) / MS);
        }
        text = format_text("%s\n", text);
    }
    return text;
}

static void an_address_means_what_was_mapped_at_the_time(void **state) {
    const struct library a = build_library("a"), b = build_library("b");
    const struct ptop_task parent = task(1, 1, 1), child = task(2, 2, 2);
    start(parent, 1, "parent");
    map(parent, 2, a);
    say((struct ptop_task_event){PTOP_PROCESS_FORK, child, 3 * MS, .fork = {parent.image}});
    start(child, 3, "child");
    map(parent, 5, b);
    run(parent, 6, b);
    run(parent, 4, a);
    run(child, 7, a);
    const struct ptop_outcome *outcome = record((struct ptop_record_options){0});
    assert_string_equal(samples_of(0), "parent/parent: b_outer>b_inner=1 a_outer>a_inner=1\n"
                                       "child/child: a_outer>a_inner=1\n");
    assert_int_equal(outcome->samples, 3);
    assert_int_equal(memory.finishes, 1);
    assert_int_equal(memory.profile->completeness.status, PTOP_COMPLETE);
}

static void a_reused_id_is_another_thread_or_process(void **state) {
    const struct library a = build_library("a");
    const struct ptop_task first = task(1, 1, 1), worker = task(1, 1, 2), second = task(2, 1, 1);
    start(first, 1, "first");
    map(first, 1, a);
    start(worker, 2, "early");
    start(worker, 5, "late");
    run(worker, 6, a);
    run(worker, 3, a);
    run(worker, 7, a);
    run(first, 8, a);
    say((struct ptop_task_event){PTOP_THREAD_END, first, 9 * MS});
    start(second, 10, "second");
    map(second, 10, a);
    run(second, 11, a);
    record((struct ptop_record_options){0});
    assert_string_equal(samples_of(0), "first/early: a_outer>a_inner=1\n"
                                       "first/late: a_outer>a_inner=1 a_outer>a_inner=1\n"
                                       "first/first: a_outer>a_inner=1\n"
                                       "second/second: a_outer>a_inner=1\n");
}

static void an_exec_and_a_second_sampler_keep_the_thread(void **state) {
    const struct library a = build_library("a"), b = build_library("b");
    const struct ptop_task before = task(1, 1, 1), after = task(2, 1, 1);
    MUST(PTOP_PUSH(&scripts[1].events, &test_error,
                   (struct ptop_task_event){PTOP_THREAD_START, before, 2 * MS}));
    start(before, 1, "sh");
    map(before, 1, a);
    run(before, 3, a);
    say((struct ptop_task_event){PTOP_PROCESS_EXEC, after, 4 * MS});
    say((struct ptop_task_event){PTOP_THREAD_NAME, after, 4 * MS, .name = {"app"}});
    map(after, 4, b);
    run(after, 5, b);
    record((struct ptop_record_options){0});
    assert_string_equal(samples_of(0), "app/app: a_outer>a_inner=1 b_outer>b_inner=1\n");
}

static void observations_become_wall_time(void **state) {
    const struct library a = build_library("a");
    const struct ptop_task who = task(1, 1, 1);
    start(who, 1, "app");
    map(who, 1, a);
    say((struct ptop_task_event){PTOP_OBSERVATION, who, 3 * MS,
                                 .observation = {PTOP_THREAD_WAITING, 2 * MS, sample_in(a)}});
    say((struct ptop_task_event){PTOP_OBSERVATION, who, 6 * MS,
                                 .observation = {PTOP_THREAD_STILL_WAITING, 3 * MS}});
    say((struct ptop_task_event){PTOP_OBSERVATION, who, 10 * MS,
                                 .observation = {PTOP_THREAD_RUNNING, 4 * MS}});
    run(who, 10, a);
    record((struct ptop_record_options){.wants_wall = true});
    assert_string_equal(samples_of(1),
                        "app/app: a_outer>a_inner=2 a_outer>a_inner=3 a_outer>a_inner=4\n");
}

static void unseen_waits_take_the_stack_of_a_like_one(void **state) {
    const struct library a = build_library("a");
    const struct ptop_task who = task(1, 1, 1);
    const struct ptop_observation unseen = {PTOP_THREAD_WAITED_UNSEEN, 3 * MS,
                                            .longest_wait = 3 * MS};
    start(who, 1, "app");
    map(who, 1, a);
    say((struct ptop_task_event){PTOP_OBSERVATION, who, 4 * MS, .observation = unseen});
    say((struct ptop_task_event){PTOP_OBSERVATION, who, 8 * MS,
                                 .observation = {PTOP_THREAD_WAITING, 4 * MS, sample_in(a)}});
    say((struct ptop_task_event){PTOP_OBSERVATION, who, 11 * MS, .observation = unseen});
    say((struct ptop_task_event){
        PTOP_OBSERVATION, who, 61 * MS,
        .observation = {PTOP_THREAD_WAITED_UNSEEN, 50 * MS, .longest_wait = 50 * MS}});
    record((struct ptop_record_options){.wants_wall = true});
    assert_string_equal(
        samples_of(1),
        "app/app: a_outer>a_inner=4 a_outer>a_inner=3 a_outer>a_inner=3 >[unsampled]=50\n");
}

static void a_sink_that_fails_ends_the_recording(void **state) {
    start(task(1, 1, 1), 1, "app");
    memory.is_full = true;
    const struct ptop_outcome *outcome = record((struct ptop_record_options){0});
    assert_true(outcome->has_failed);
    assert_string_equal(outcome->failure.message, "it is full");
    assert_int_equal(memory.flushes, 1);
    assert_int_equal(memory.finishes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
#ifdef __x86_64__
        TEST(an_address_means_what_was_mapped_at_the_time),
        TEST(a_reused_id_is_another_thread_or_process),
        TEST(an_exec_and_a_second_sampler_keep_the_thread),
        TEST(observations_become_wall_time),
        TEST(unseen_waits_take_the_stack_of_a_like_one),
#endif
        TEST(a_sink_that_fails_ends_the_recording),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
