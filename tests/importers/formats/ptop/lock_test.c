#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "importers/formats/ptop/lock.h"
#include "importers/load.h"
#include "tests/support/native.h"

static struct recording *held_recording(pid_t root) {
    struct recording *recording = recording_start(profile_from_text("main\n"), (uint32_t)root);
    assert_int_equal(flock(recording->descriptor, LOCK_EX), 0);
    MUST(ptop_writer_flush(recording->writer, PTOP_FLUSH_KEEP, &test_error));
    return recording;
}

static pid_t ended_process(int wait_flags) {
    const pid_t pid = fork();
    if (pid == 0)
        _exit(0);
    assert_int_equal(waitid(P_PID, (id_t)pid, &(siginfo_t){0}, WEXITED | wait_flags), 0);
    return pid;
}

static const struct ptop_profile *load(const char *path, struct ptop_load_progress progress) {
    struct ptop_capture capture;
    MUST(ptop_load(path, &(struct ptop_load_options){.progress = progress}, &capture, &test_error));
    struct ptop_profile *profile = own(capture.profile, release_profile);
    capture.profile = NULL;
    ptop_capture_free(&capture);
    assert_string_equal(tree_as_text(profile, ""), "main total=1 self=1\n");
    return profile;
}

/* A wait reports that no byte has been read. */
static bool finish_if_awaited(void *context, uint64_t done, uint64_t total) {
    const struct recording *recording = context;
    if (done == 0) {
        MUST(ptop_writer_finish(recording->writer, &test_error));
        assert_int_equal(flock(recording->descriptor, LOCK_UN), 0);
    }
    return true;
}

static void a_running_program_is_not_waited_for(void **state) {
    struct recording *recording = held_recording(getpid());
    const struct ptop_profile *profile =
        load(recording->path, (struct ptop_load_progress){finish_if_awaited, recording});
    assert_int_equal(profile->completeness.status, PTOP_PARTIAL);
    assert_string_equal(ptop_string(profile, profile->completeness.reason), "still being recorded");
}

static void the_recorder_of_a_dead_program_or_a_zombie_is_waited_for(void **state) {
    const pid_t roots[] = {ended_process(0), ended_process(WNOWAIT)};
    for (size_t i = 0; i < PTOP_COUNT(roots); i++) {
        struct recording *recording = held_recording(roots[i]);
        const struct ptop_profile *profile =
            load(recording->path, (struct ptop_load_progress){finish_if_awaited, recording});
        assert_int_equal(profile->completeness.status, PTOP_COMPLETE);
    }
    waitpid(roots[1], NULL, 0);
}

static void the_wait_is_bounded_and_can_be_cancelled(void **state) {
    const int descriptor = open(held_recording(ended_process(0))->path, O_RDONLY);
    struct progress_log log = {0};
    const struct ptop_load_progress progress = logging_progress(&log).progress;
    bool is_being_recorded = false;
    MUST(ptop_await_recorder(descriptor, 50, progress, &is_being_recorded, &test_error));
    assert_true(is_being_recorded && log.calls > 0);

    log.cancel_at = log.calls + 2;
    assert_false(ptop_await_recorder(descriptor, 60000, progress, &is_being_recorded, &test_error));
    assert_int_equal(test_error.code, PTOP_E_CANCELLED);
    close(descriptor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_running_program_is_not_waited_for),
        TEST(the_recorder_of_a_dead_program_or_a_zombie_is_waited_for),
        TEST(the_wait_is_bounded_and_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
