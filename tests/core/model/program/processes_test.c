#include "core/extract/extract.h"
#include "tests/support/native.h"
#include "tests/support/process.h"

static void add_process(struct ptop_profile *profile, const char *pid, const char *parent,
                        int64_t start, const char *name, const char *command) {
    const struct ptop_process process = {add_string(profile, pid), add_string(profile, parent),
                                         add_string(profile, name), add_string(profile, command),
                                         .life = {start, start ? start + 5 : INT64_MAX}};
    MUST(
        ptop_set_process(profile, (ptop_process_id){profile->processes.len}, process, &test_error));
}

/* Each process as "label<row of its parent". */
static char *links_of(struct ptop_profile *profile) {
    struct ptop_buffer *out = new_buffer();
    ptop_profile_publish(profile);
    for (uint32_t i = 0; i < profile->processes.len; i++)
        MUST(ptop_buffer_printf(out, &test_error, "%s<%d ",
                                ptop_string(profile, profile->processes.at[i].label),
                                (int)profile->processes.at[i].parent.i));
    return out->at;
}

static void namesakes_are_told_apart_by_an_argument(void **state) {
    struct ptop_profile *profile = profile_from_text("main\n");
    add_process(profile, "1", "", 0, "make", "make -j2 all");
    add_process(profile, "2", "1", 1, "cc1", "cc1 -MD a.d -I inc /x/src/a.c -o /tmp/1.s");
    add_process(profile, "3", "1", 2, "cc1", "cc1 -MD b.d -I inc 'my b.c' -o /tmp/2.s");
    add_process(profile, "4", "1", 3, "python3", "python3 run.py --case one");
    add_process(profile, "5", "1", 4, "python3", "python3 run.py --case two");
    add_process(profile, "6", "1", 5, "node", "node -e x app.js");
    assert_string_equal(links_of(profile), "make<-1 cc1 src/a.c<0 cc1 my b.c<0 python3 one<0 "
                                           "python3 two<0 node app.js<0 ");
}

static void a_reused_id_leads_to_the_parent_of_its_time(void **state) {
    struct ptop_profile *profile = profile_from_text("main\n");
    add_process(profile, "9", "7", 25, "late", "");
    add_process(profile, "7", "", 10, "first", "");
    add_process(profile, "7", "", 20, "second", "");
    add_process(profile, "8", "7", 9, "early", "");
    assert_string_equal(links_of(profile), "late<2 first<-1 second<-1 early<1 ");
}

static void parents_form_no_cycle(void **state) {
    struct ptop_profile *profile = profile_from_text("main\n");
    add_process(profile, "1", "2", 1, "a", "");
    add_process(profile, "2", "1", 2, "b", "");
    add_process(profile, "3", "3", 3, "c", "");
    assert_string_equal(links_of(profile), "a<1 b<-1 c<-1 ");
}

static void arguments_are_quoted_for_a_shell(void **state) {
    struct ptop_buffer *out = new_buffer();
    MUST(ptop_command_quote(BYTES("sh\0-c\0it's $x\0\0a=b\0\0\0"), out, &test_error));
    assert_string_equal(out->at, "sh -c 'it'\\''s $x' '' a=b");
}

static struct ptop_profile *family(void) {
    struct ptop_profile *profile = profile_from_text("main\n");
    add_process(profile, "1", "", 0, "sh", "sh x.sh");
    add_process(profile, "2", "1", 7, "db", "db --password hunter2");
    profile->threads.at[0].process_plus_one = 2;
    ptop_profile_publish(profile);
    return profile;
}

static void a_file_keeps_processes(void **state) {
    struct ptop_profile *read = profile_from_native(as_native(family()));
    assert_string_equal(links_of(read), "sh x.sh<-1 db<0 ");
    assert_int_equal(read->threads.at[0].process_plus_one, 2);
    assert_string_equal(ptop_string(read, read->processes.at[1].command), "db --password hunter2");
    assert_true(read->processes.at[0].life.end == INT64_MAX);
    assert_true(read->processes.at[1].life.start == 7 && read->processes.at[1].life.end == 12);
}

static void an_extract_can_leave_out_the_arguments(void **state) {
    struct ptop_extract extract = {.omits_arguments = true};
    for (int i = 0; i < 2; i++)
        MUST(ptop_extract_add(&extract, family(), "", &(struct ptop_query){0}, &test_error));
    assert_true(extract.had_arguments);
    assert_string_equal(links_of(extract.profile), "sh<-1 db<0 sh<-1 db<2 ");
    assert_int_equal(extract.profile->threads.at[1].process_plus_one, 4);
    for (uint32_t i = 0; i < extract.profile->strings.texts.len; i++)
        assert_lacks(extract.profile->strings.texts.at[i].at, "hunter2");
    ptop_extract_free(&extract);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(namesakes_are_told_apart_by_an_argument),
        TEST(a_reused_id_leads_to_the_parent_of_its_time),
        TEST(parents_form_no_cycle),
        TEST(arguments_are_quoted_for_a_shell),
        TEST(a_file_keeps_processes),
        TEST(an_extract_can_leave_out_the_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
