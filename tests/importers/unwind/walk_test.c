/* Every instruction of each kind of frame, as data/stepper.c records it. */
#include <stdio.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/unwind/unwinder.h"
#include "record/collector/samplers/preload/decode.h"
#include "tests/support/process.h"
#include "tests/support/random.h"

static char folder[] = "/tmp/ptop-walk-XXXXXX";
static const struct ptop_image image = {.number = 1};

struct replay {
    struct ptop_profile *profile;
    struct ptop_unwinder *unwinder;
    struct ptop_buffer records;
    struct ptop_buffer stacks; /* a line for each sample, such as ";_start;main;" */
    const char *said;
    unsigned samples, complete;
};

static void release_replay(void *pointer) {
    struct replay *replay = pointer;
    ptop_unwinder_free(replay->unwinder);
    ptop_profile_free(replay->profile);
    ptop_buffer_free(&replay->records);
    ptop_buffer_free(&replay->stacks);
    free(replay);
}

static void append_stack(struct replay *replay, ptop_stack_id stack) {
    const struct ptop_profile *profile = replay->profile;
    PTOP_ARRAY(const char *) names = {0};
    for (; stack.i; stack = profile->stacks.parent[stack.i])
        MUST(PTOP_PUSH(&names, &test_error,
                       ptop_function_name(profile, ptop_stack_function(profile, stack))));
    while (names.len > 0)
        MUST(ptop_buffer_printf(&replay->stacks, &test_error, ";%s", names.at[--names.len]));
    MUST(ptop_buffer_printf(&replay->stacks, &test_error, ";\n"));
    free(names.at);
}

static struct ptop_record *record_after(const struct replay *replay, struct ptop_record *record) {
    char *next = record ? (char *)record + record->size : replay->records.at;
    return next < replay->records.at + replay->records.len ? (void *)next : NULL;
}

static void add_modules(const struct replay *replay, uint32_t number,
                        const struct ptop_record *list) {
    struct ptop_queue queue;
    ptop_queue_init(&queue);
    struct ptop_round round = {.queue = &queue};
    MUST(ptop_decode_records(&round, &(struct ptop_task){number, .is_foreign = true}, 0, list,
                             list->size, &test_error));
    for (uint32_t i = 0; round.batch && i < round.batch->events.len; i++)
        MUST(ptop_unwinder_track(replay->unwinder, &round.batch->events.at[i], &test_error));
    ptop_round_send(&round);
    ptop_queue_free(&queue);
}

/* The empty stack for a malformed record. */
static struct ptop_unwound unwind(const struct replay *replay, const struct ptop_record *record) {
    struct ptop_stack_sample sample;
    struct ptop_unwound unwound = {0};
    MUST(!ptop_decode_sample(record, &sample) ||
         ptop_unwind_sample(replay->unwinder, image, 0, &sample, &unwound, &test_error));
    return unwound;
}

/* Lists first, as the collector gives them. */
static struct replay *replay_of(const char *command) {
    struct replay *replay = own(calloc(1, sizeof *replay), release_replay);
    struct outcome run = shell("%s/%s >%s/records", folder, command, folder);
    assert_int_equal(run.status, 0);
    replay->said = run.err;
    FILE *file = fopen(format_text("%s/records", folder), "rb");
    assert_non_null(file);
    char block[4096];
    for (size_t got; (got = fread(block, 1, sizeof block, file)) > 0;)
        MUST(ptop_buffer_append(&replay->records, (struct ptop_text){block, got}, &test_error));
    fclose(file);

    MUST(ptop_profile_new(&replay->profile, &test_error));
    MUST(ptop_unwinder_new(replay->profile, &ptop_x86_64, NULL, 0, &replay->unwinder, &test_error));
    for (struct ptop_record *at = NULL; (at = record_after(replay, at));)
        if (at->kind == PTOP_RECORD_MODULES)
            add_modules(replay, image.number, at);
    for (struct ptop_record *at = NULL; (at = record_after(replay, at));) {
        if (at->kind != PTOP_RECORD_SAMPLE)
            continue;
        const struct ptop_unwound unwound = unwind(replay, at);
        replay->samples++;
        replay->complete += unwound.is_complete;
        append_stack(replay, unwound.stack);
    }
    assert_true(replay->samples > 0);
    return replay;
}

static unsigned occurrences(const char *text, const char *part) {
    unsigned count = 0;
    for (const char *at = text; (at = strstr(at, part)); at++)
        count++;
    return count;
}

/* The stacks of a run in which all are complete, and pass through these calls. */
static const char *stacks_under(const char *calls, const char *command) {
    const struct replay *replay = replay_of(command);
    if (replay->complete != replay->samples ||
        occurrences(replay->stacks.at, calls) != replay->samples)
        fail_msg("not all are complete and under %s:\n%.4000s", calls, replay->stacks.at);
    return replay->stacks.at;
}

static void plt_lazy_binding_and_vdso(void **state) {
    assert_holds(stacks_under(";main;calls;", "stepper calls"), "clock_gettime;");
}

static void realigned_stacks(void **state) {
    assert_holds(stacks_under(";main;alignment;", "stepper alignment"),
                 ";alignment;realigned;computed_frame;leaf;\n");
}

static void a_signal_handler_sits_on_what_it_interrupted(void **state) {
    const char *stacks = stacks_under(";main;signals;faulting;", "stepper signals");
    assert_holds(stacks, ";handler;leaf;\n");
    /* What the handler returns to has the same name while it waits and while it runs. */
    const char *between = strstr(stacks, ";faulting;") + strlen(";faulting;");
    assert_holds(stacks, format_text(";faulting;%.*s;\n", (int)strcspn(between, ";"), between));
}

static void code_without_rules_keeps_its_caller(void **state) {
    static const char *const commands[] = {"stepper bare", "with_frames bare"};
    for (size_t i = 0; i < PTOP_COUNT(commands); i++) {
        const char *stacks = stacks_under(";main;bare;", commands[i]);
        assert_int_equal(occurrences(stacks, ";bare;bare_leaf;\n"), 2);
        assert_int_equal(occurrences(stacks, ";bare;bare_pusher;\n"), 5);
        assert_holds(stacks, ";bare;bare_caller;leaf;\n");
    }
}

static void jit_code_is_crossed_by_its_frame_pointer(void **state) {
    const char *stacks = stacks_under(";main;jit;", "stepper jit");
    assert_int_equal(occurrences(stacks, ";jit;[unknown];\n"), 5);
    assert_holds(stacks, ";jit;[unknown];leaf;\n");
}

static void a_wrong_rule_gives_an_incomplete_stack(void **state) {
    const struct replay *replay = replay_of("stepper wrong");
    assert_int_equal(replay->samples - replay->complete, 1);
    assert_holds(replay->stacks.at, "\n;[incomplete stack];wrong_rule;\n");
}

static void an_exception_in_flight(void **state) {
    const struct replay *replay = replay_of("stepper throw");
    assert_holds(replay->stacks.at, ";main;catcher;thrower;_Unwind_ForcedUnwind;");
    assert_holds(replay->stacks.at, ";caught;");
    /* Just before its jump, libgcc overwrites what the rules point at. */
    assert_int_equal(occurrences(replay->stacks.at, ";main;"), replay->complete);
    assert_holds(replay->stacks.at, ";main;catcher;_Unwind_ForcedUnwind;");
    assert_in_range(replay->samples - replay->complete, 0, 20);
}

static void the_loader_and_a_coroutine_are_roots(void **state) {
    assert_lacks(stacks_under(";before_main;coroutine;", "stepper loader"), ";main;");
    assert_lacks(stacks_under(";coroutine;", "stepper context"), ";main;");
    assert_holds(stacks_under(";stack_bottom;coroutine;", "stepper goroutine"), ";coroutine;leaf;");
}

static void a_deep_stack_is_whole(void **state) {
    const struct replay *replay = replay_of("stepper deep");
    assert_int_equal(replay->complete, replay->samples);
    assert_int_equal(occurrences(replay->stacks.at, ";recurse;"), 2000 * replay->samples);
}

static void debug_frame_serves_where_eh_frame_is_missing(void **state) {
    assert_holds(stacks_under(";main;alignment;", "debug_frame alignment"), ";computed_frame;");
}

static void a_stripped_program_has_the_same_shape(void **state) {
    const struct replay *named = replay_of("stepper alignment");
    const struct replay *stripped = replay_of("stripped alignment");
    assert_int_equal(stripped->complete, named->samples);
    assert_lacks(stripped->stacks.at, ";main;");
    assert_holds(stripped->stacks.at, ";stripped+0x");
    assert_int_equal(occurrences(stripped->stacks.at, ";"), occurrences(named->stacks.at, ";"));
    assert_int_equal(stripped->profile->functions.len, named->profile->functions.len);
}

static void two_libraries_at_one_address(void **state) {
    for (const char *name = "ab"; *name; name++)
        output_of("echo 'void in_%c(void) {} void work(void) { in_%c(); }' | "
                  "${CC:-cc} -shared -fPIC -xc - -o %s/%c.so",
                  *name, *name, folder, *name);
    const struct replay *replay =
        replay_of(format_text("stepper libraries %s/a.so %s/b.so", folder, folder));
    size_t line = strlen(replay->said) / 2;
    assert_memory_equal(replay->said, replay->said + line, line);
    assert_int_equal(replay->complete, replay->samples);
    const char *second = strstr(replay->stacks.at, ";libraries;work;in_b;\n");
    assert_non_null(second);
    assert_holds(replay->stacks.at, ";libraries;work;in_a;\n");
    assert_lacks(second, "in_a");
}

static void a_copy_that_is_cut_short_is_incomplete(void **state) {
    const struct replay *replay = replay_of("stepper deep");
    struct ptop_record *record = record_after(replay, record_after(replay, NULL));
    ((struct ptop_sample_record *)record)->stack_bytes /= 2;
    const struct ptop_unwound unwound = unwind(replay, record);
    assert_false(unwound.is_complete);
}

/* Each is copied, so that the sanitizer sees a read past its end. */
static void scribbled_records_do_no_harm(void **state) {
    const struct replay *replay = replay_of("stepper signals");
    struct random seed = {1};
    for (uint32_t round = 0; round < 300; round++) {
        for (struct ptop_record *at = NULL; (at = record_after(replay, at));) {
            const uint32_t size = round % 4 ? at->size : 8 + random_below(&seed, at->size / 8) * 8;
            struct ptop_record *copy = memcpy(malloc(size), at, size);
            for (uint32_t i = 0; i < 4; i++)
                ((uint8_t *)copy)[random_below(&seed, i % 2 ? size : PTOP_MIN(size, 200))] =
                    (uint8_t)random_below(&seed, 256);
            copy->size = size;
            if (at->kind == PTOP_RECORD_SAMPLE)
                assert_true(unwind(replay, copy).stack.i < replay->profile->stacks.len);
            else
                add_modules(replay, 2 + round, copy);
            free(copy);
        }
    }
}

static int build_steppers(void **state) {
    assert_non_null(mkdtemp(folder));
    output_of(
        "build() { name=$1; shift; ${CC:-cc} -O2 -w -I. -fexceptions -Wl,-z,lazy \"$@\" "
        "tests/importers/unwind/data/stepper.c -ldl -o %s/$name; }; "
        "build stepper -fomit-frame-pointer && build stripped -fomit-frame-pointer -s && "
        "build with_frames -fno-omit-frame-pointer && "
        "build debug_frame -g -fno-exceptions -fno-asynchronous-unwind-tables -fno-unwind-tables",
        folder);
    return fixture_teardown(state);
}

static int remove_steppers(void **state) {
    output_of("rm -r %s", folder);
    return fixture_teardown(state);
}

int main(void) {
#ifndef __x86_64__
    return 0;
#endif
    const struct CMUnitTest tests[] = {
        TEST(plt_lazy_binding_and_vdso),
        TEST(realigned_stacks),
        TEST(a_signal_handler_sits_on_what_it_interrupted),
        TEST(code_without_rules_keeps_its_caller),
        TEST(jit_code_is_crossed_by_its_frame_pointer),
        TEST(a_wrong_rule_gives_an_incomplete_stack),
        TEST(an_exception_in_flight),
        TEST(the_loader_and_a_coroutine_are_roots),
        TEST(a_deep_stack_is_whole),
        TEST(debug_frame_serves_where_eh_frame_is_missing),
        TEST(a_stripped_program_has_the_same_shape),
        TEST(two_libraries_at_one_address),
        TEST(a_copy_that_is_cut_short_is_incomplete),
        TEST(scribbled_records_do_no_harm),
    };
    return cmocka_run_group_tests(tests, build_steppers, remove_steppers);
}
