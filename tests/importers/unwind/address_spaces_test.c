/* Which code an address means, with this process standing in for the recorded one. */
#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include <unistd.h>

#include "core/base/clock.h"
#include "importers/unwind/unwinder.h"
#include "tests/support/process.h"

static struct ptop_profile *profile;
static struct ptop_unwinder *unwinder;
static char *folder;

static void release_unwinder(void *pointer) {
    ptop_unwinder_free(pointer);
}

static void remove_folder(void *path) {
    assert_int_equal(system(path), 0);
}

static int set_up(void **state) {
    MUST(ptop_profile_new(&profile, &test_error));
    own(profile, release_profile);
    MUST(ptop_unwinder_new(profile, &ptop_x86_64, NULL, 0, &unwinder, &test_error));
    own(unwinder, release_unwinder);
    folder = mkdtemp(format_text("/tmp/ptop-spaces-XXXXXX"));
    assert_non_null(folder);
    own(format_text("rm -r %s", folder), remove_folder);
    return 0;
}

static struct ptop_image alive(uint32_t number) {
    return (struct ptop_image){number, getpid()};
}

static struct ptop_image foreign(uint32_t number) {
    return (struct ptop_image){number, 0};
}

static void track(struct ptop_image image, struct ptop_task_event event) {
    event.task = (struct ptop_task){image.number, image.pid, image.pid, image.pid == 0};
    MUST(ptop_unwinder_track(unwinder, &event, &test_error));
}

/* An epoch counts the times that an image has unmapped code. */
static int64_t period_of(uint32_t epoch) {
    return PTOP_FIRST_PERIOD + epoch;
}

static void send_list(struct ptop_image image, uint32_t epoch, const struct ptop_loaded_file *files,
                      uint32_t count) {
    track(image, (struct ptop_task_event){PTOP_PROCESS_LOADED,
                                          .loaded = {period_of(epoch), files, count}});
}

static void send_fork(struct ptop_image child, uint32_t parent, uint32_t epoch) {
    track(child, (struct ptop_task_event){PTOP_PROCESS_FORK, .fork = {parent, period_of(epoch)}});
}

static ptop_stack_id stack_when(struct ptop_image image, int64_t period, int64_t time,
                                uintptr_t pc) {
    uint64_t registers[PTOP_MOST_REGISTERS] = {0};
    registers[ptop_x86_64.pc] = pc;
    struct ptop_unwound unwound;
    MUST(ptop_unwind_sample(unwinder, image, time, &(struct ptop_stack_sample){period, registers},
                            &unwound, &test_error));
    return unwound.stack;
}

static ptop_stack_id stack_at(struct ptop_image image, uint32_t epoch, uintptr_t pc) {
    return stack_when(image, period_of(epoch), ptop_now(), pc);
}

static const char *name_when(struct ptop_image image, int64_t time, uintptr_t pc) {
    return ptop_function_name(
        profile, ptop_stack_function(profile, stack_when(image, PTOP_PERIOD_BY_TIME, time, pc)));
}

static const char *name_at(struct ptop_image image, uint32_t epoch, uintptr_t pc) {
    return ptop_function_name(profile, ptop_stack_function(profile, stack_at(image, epoch, pc)));
}

static const char *category_at(struct ptop_image image, uintptr_t pc) {
    ptop_stack_id stack = stack_at(image, 0, pc);
    return ptop_category_name(profile, profile->stacks.category[stack.i]);
}

/* A module whose file is nowhere, so that its addresses are named after it. */
static struct ptop_loaded_file missing(const char *name, uint64_t start) {
    return (struct ptop_loaded_file){
        format_text("/nowhere/%s", name), start, start + 0x1000, start, {{7}, 1}};
}

static int describe(struct dl_phdr_info *info, size_t size, void *context) {
    struct ptop_loaded_file *entry = context;
    uint64_t start = UINT64_MAX, end = 0;
    for (const ElfW(Phdr) *at = info->dlpi_phdr; at < info->dlpi_phdr + info->dlpi_phnum; at++) {
        if (at->p_type == PT_LOAD) {
            start = PTOP_MIN(start, info->dlpi_addr + at->p_vaddr);
            end = info->dlpi_addr + at->p_vaddr + at->p_memsz;
        }
    }
    if (entry->start < start || entry->start >= end)
        return 0;
    *entry = (struct ptop_loaded_file){entry->path, start, end, info->dlpi_addr};
    return 1;
}

/* The loaded module that holds the address, under any path. */
static struct ptop_loaded_file loaded(uintptr_t address, const char *path) {
    struct ptop_loaded_file entry = {path, address};
    assert_int_equal(dl_iterate_phdr(describe, &entry), 1);

    return entry;
}

static struct ptop_loaded_file this_program(void) {
    return loaded((uintptr_t)set_up, own(realpath("/proc/self/exe", NULL), free));
}

static const char *build_library(const char *file, const char *source) {
    output_of("rm -f %s/%s; echo '%s' | ${CC:-cc} -shared -fPIC -xc - -o %s/%s", folder, file,
              source, folder, file);
    return format_text("%s/%s", folder, file);
}

static void close_library(void *library) {
    dlclose(library);
}

static uintptr_t load_plugin(void) {
    void *library = dlopen(build_library("plugin.so", "void plugged(void) {}"), RTLD_NOW);
    assert_non_null(library);
    return (uintptr_t)dlsym(own(library, close_library), "plugged");
}

static void each_epoch_has_its_own_modules(void **state) {
    const struct ptop_loaded_file program = missing("app", 0x1000);
    send_list(foreign(1), 1, (struct ptop_loaded_file[]){program, missing("b", 0x5000)}, 2);
    send_list(foreign(1), 0, (struct ptop_loaded_file[]){program, missing("a", 0x5000)}, 2);
    send_list(foreign(1), 0, &program, 1);
    assert_string_equal(name_at(foreign(1), 0, 0x5010), "a+0x10");
    assert_string_equal(name_at(foreign(1), 1, 0x5010), "b+0x10");
    assert_string_equal(name_at(foreign(1), 2, 0x1010), "app+0x10");
    assert_int_equal(stack_at(foreign(1), 0, 0x7000).i, stack_at(foreign(1), 0, 0x8000).i);
}

static void a_child_has_the_modules_of_its_parent(void **state) {
    const struct ptop_loaded_file program = missing("app", 0x1000);
    send_list(foreign(1), 0, &program, 1);
    send_fork(foreign(2), 1, 0);
    send_list(foreign(1), 0, (struct ptop_loaded_file[]){program, missing("a", 0x5000)}, 2);
    send_list(foreign(1), 1, (struct ptop_loaded_file[]){program, missing("b", 0x5000)}, 2);
    MUST(ptop_unwinder_end_image(unwinder, 1, &test_error));
    send_fork(foreign(4), 3, 1);
    send_fork(foreign(3), 1, 1);
    assert_string_equal(name_at(foreign(2), 0, 0x5010), "a+0x10");
    assert_string_equal(name_at(foreign(4), 1, 0x5010), "b+0x10");

    send_fork(foreign(5), 5, 0);
    assert_string_equal(name_at(foreign(5), 0, 0x1010), "[unknown]");
}

static void a_sample_without_a_period_is_placed_by_its_time(void **state) {
    const struct ptop_loaded_file program = missing("app", 0x1000);
    send_list(foreign(1), 0, (struct ptop_loaded_file[]){program, missing("a", 0x5000)}, 2);
    track(foreign(1), (struct ptop_task_event){PTOP_PROCESS_UNMAP, .time = period_of(99)});
    send_list(foreign(1), 99, (struct ptop_loaded_file[]){program, missing("b", 0x5000)}, 2);
    assert_string_equal(name_when(foreign(1), period_of(98), 0x5010), "a+0x10");
    assert_string_equal(name_when(foreign(1), period_of(99), 0x5010), "b+0x10");
}

static void the_kernel_knows_what_is_not_listed_yet(void **state) {
    const struct ptop_loaded_file program = this_program();
    send_list(alive(1), 0, &program, 1);
    send_list(foreign(2), 0, &program, 1);
    uintptr_t plugged = load_plugin();
    assert_string_equal(name_at(alive(1), 0, plugged), "plugged");
    assert_string_equal(name_at(foreign(2), 0, plugged), "[unknown]");
    assert_string_equal(category_at(alive(1), (uintptr_t)set_up), "Program");
    assert_string_equal(category_at(alive(1), (uintptr_t)dlsym(RTLD_DEFAULT, "ftok")),
                        "System libraries");
}

static void the_kernel_overrules_the_list_of_an_earlier_epoch(void **state) {
    uintptr_t plugged = load_plugin();
    send_list(alive(1), 0, (struct ptop_loaded_file[]){this_program(), missing("old", plugged)}, 2);
    assert_string_equal(name_at(alive(1), 0, plugged), "old+0x0");
    assert_string_equal(name_at(alive(1), 1, plugged), "plugged");
}

static void the_kernel_is_not_believed_after_an_exec(void **state) {
    const struct ptop_loaded_file program = missing("app", 0x1000);
    send_list(alive(1), 0, &program, 1);
    assert_string_equal(name_at(alive(1), 0, (uintptr_t)set_up), "[unknown]");
}

static void files_are_found_without_a_usable_path(void **state) {
    uintptr_t plugged = load_plugin();
    const char *other = build_library("app", "char other[1 << 20];");
    const struct ptop_loaded_file entries[] = {loaded((uintptr_t)set_up, other),
                                               loaded(plugged, "./plugin.so")};
    send_list(foreign(1), 0, entries, 2);
    assert_holds(name_at(foreign(1), 0, (uintptr_t)set_up), "app+0x");
    assert_holds(name_at(foreign(1), 0, plugged), "plugin.so+0x");
    send_list(alive(2), 0, entries, 2);
    assert_string_equal(name_at(alive(2), 0, (uintptr_t)set_up), "set_up");
    assert_string_equal(name_at(alive(2), 0, plugged), "plugged");
}

static void a_file_may_go_once_it_has_been_listed(void **state) {
    uintptr_t plugged = load_plugin();
    const char *path = format_text("%s/plugin.so", folder);
    send_list(alive(1), 0, (struct ptop_loaded_file[]){this_program(), loaded(plugged, path)}, 2);
    assert_int_equal(unlink(path), 0);
    assert_string_equal(name_at(alive(1), 0, plugged), "plugged");
    assert_string_equal(name_at(alive(1), 1, plugged), "plugged");
}

/* Whether a return address that is in no module is kept. */
static bool believes_caller(struct ptop_image image, uint64_t caller) {
    const uint64_t frame[2] = {0, caller};
    uint64_t registers[PTOP_MOST_REGISTERS] = {0};
    registers[ptop_x86_64.pc] = 0x5000;
    registers[ptop_x86_64.sp] = registers[ptop_x86_64.fp] = 0x9000;
    const struct ptop_stack_sample sample = {
        .registers = registers, .stack = {(const uint8_t *)frame, 0x9000, sizeof frame}};
    struct ptop_unwound unwound;
    MUST(ptop_unwind_sample(unwinder, image, 1, &sample, &unwound, &test_error));
    return unwound.is_complete;
}

static void a_stray_word_is_no_caller_where_no_code_is_made(void **state) {
    assert_true(believes_caller(foreign(1), (uintptr_t)profile));
    assert_false(believes_caller(alive(2), (uintptr_t)profile));
}

static void remove_file(void *path) {
    unlink(path);
}

static void jit_code_is_named_as_its_map_grows(void **state) {
    char *path = own(format_text("/tmp/perf-%d.map", getpid()), remove_file);
    output_of("echo '5000 10 first' >%s", path);
    assert_string_equal(name_at(alive(1), 0, 0x5008), "first");
    assert_string_equal(category_at(alive(1), 0x5008), "JIT");
    assert_string_equal(name_at(alive(1), 0, 0x5010), "[unknown]");
    assert_string_equal(name_at(foreign(2), 0, 0x5008), "[unknown]");
    output_of("echo '5000 20 second' >>%s", path);
    assert_string_equal(name_at(alive(1), 0, 0x5008), "second");
}

static size_t memory_after_churn(uint32_t from, uint32_t to) {
    const struct ptop_loaded_file entries[] = {missing("app", 0x1000), missing("a", 0x5000)};
    for (uint32_t i = from; i < to; i++) {
        send_list(foreign(1), i, entries, 2);
        send_fork(foreign(2 + i), 1, i);
        assert_string_equal(name_at(foreign(2 + i), i, 0x5010), "a+0x10");
        MUST(ptop_unwinder_end_image(unwinder, 2 + i, &test_error));
    }
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void memory_stays_flat_under_churn(void **state) {
    size_t early = memory_after_churn(0, 100000);
    assert_true(memory_after_churn(100000, 400000) <= early * 3 / 2);
}

#define SPACE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, fixture_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        SPACE_TEST(each_epoch_has_its_own_modules),
        SPACE_TEST(a_child_has_the_modules_of_its_parent),
        SPACE_TEST(a_sample_without_a_period_is_placed_by_its_time),
        SPACE_TEST(the_kernel_knows_what_is_not_listed_yet),
        SPACE_TEST(the_kernel_overrules_the_list_of_an_earlier_epoch),
        SPACE_TEST(the_kernel_is_not_believed_after_an_exec),
        SPACE_TEST(files_are_found_without_a_usable_path),
        SPACE_TEST(a_file_may_go_once_it_has_been_listed),
        SPACE_TEST(a_stray_word_is_no_caller_where_no_code_is_made),
        SPACE_TEST(jit_code_is_named_as_its_map_grows),
        SPACE_TEST(memory_stays_flat_under_churn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
