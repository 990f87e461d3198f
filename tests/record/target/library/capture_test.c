#include "tests/record/target/library/stage.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tests/support/process.h"

static const char *const app_phases[] = {"loop", "draw \"é\""}, *const render_phases[] = {"sort"};
static ptop_id loop, draw, sort;
static ptop_lease app_lease, render_lease;

static int register_catalogs(void **state) {
    loop = ptop_id_of(app_phases[0]);
    draw = ptop_id_of(app_phases[1]);
    sort = ptop_id_of(render_phases[0]);
    return ptop_catalog_register(PTOP_APP, app_phases, 2, &app_lease) ||
           ptop_catalog_register(PTOP_RENDER, render_phases, 1, &render_lease);
}

static void free_artifact(void *artifact) {
    ptop_artifact_free(artifact);
}

/* loop takes 100 us and `sort_us` more; it holds a plain zone, which holds draw, which holds sort.
 */
static const ptop_fault *play_frame(uint64_t id, int sort_us) {
    assert_fine(ptop_frame_begin(id));
    assert_fine(ptop_phase_begin(PTOP_APP, loop, PTOP_DETAIL_OWNER));
    fake_now += 70000;
    {
        PTOP_ZONE("plain");
        assert_fine(ptop_phase_begin(PTOP_APP, draw, PTOP_DETAIL_OWNER));
        fake_now += 30000;
        if (sort_us) {
            assert_fine(ptop_phase_begin(PTOP_RENDER, sort, PTOP_DETAIL_NESTED));
            fake_now += sort_us * 1000;
            assert_fine(ptop_phase_end(sort));
        } else {
            assert_fine(ptop_phase_skip(PTOP_RENDER, sort, "nothing moved"));
        }
        assert_fine(ptop_phase_end(draw));
    }
    assert_fine(ptop_phase_end(loop));
    return ptop_frame_end();
}

static ptop_artifact *finish(void) {
    ptop_artifact *artifact;
    assert_fine(ptop_capture_finish(&artifact));
    assert_fine(ptop_artifact_validate(artifact));
    return own(artifact, free_artifact);
}

static ptop_artifact *capture(uint64_t frame_limit, uint64_t event_limit, ptop_detail detail,
                              int frames) {
    assert_fine(ptop_capture_start(frame_limit, event_limit, detail));
    for (int i = 0; i < frames; i++)
        assert_fine(play_frame(10 + 2 * i, 5 * i));
    return finish();
}

static const char *described(const ptop_artifact *artifact) {
    const ptop_summary *it = ptop_artifact_summary(artifact);
    const char *text =
        format_text("%s (%s) kept=%" PRIu64 " dropped=%" PRIu64 " in %" PRIu64 "-%" PRIu64
                    " frames=%" PRIu64 " p95=%" PRId64 "\n",
                    it->status, it->incomplete_reason ? it->incomplete_reason : "",
                    it->retained_events, it->dropped_events, it->first_affected_frame,
                    it->last_affected_frame, it->frame_count, it->p95_us);
    const ptop_phase_row *row;
    for (size_t i = 0; (row = ptop_artifact_phase(artifact, i)); i++)
        text = format_text("%s%s/%s < %s: %" PRIu64 " %" PRIu64 " %" PRId64 "\n", text, row->source,
                           row->phase, row->parent_phase ? row->parent_phase : "-", row->count,
                           row->skip_count, row->p95_us);
    return text;
}

static const char three_frames[] = "complete () kept=9 dropped=0 in 0-0 frames=3 p95=110\n"
                                   "render/sort < -: 0 1 -1\n"
                                   "app/draw \"é\" < loop: 3 0 40\n"
                                   "app/loop < -: 3 0 110\n"
                                   "render/sort < draw \"é\": 2 0 10\n";

static void the_frame_limit_finishes_it_as_complete(void **state) {
    assert_string_equal(described(capture(3, 9, PTOP_DETAIL_NESTED, 5)), three_frames);
    assert_false(ptop_capture_is_active());
}

static void owner_detail_leaves_out_nested_phases(void **state) {
    assert_lacks(described(capture(3, 99, PTOP_DETAIL_OWNER, 3)), "sort < draw");
}

static void finishing_early_is_partial(void **state) {
    assert_string_equal(described(capture(3, 99, PTOP_DETAIL_OWNER, 0)),
                        "partial (stopped-before-frame) kept=0 dropped=0 in 0-0 frames=0 p95=-1\n");
    assert_fine(ptop_capture_start(3, 99, PTOP_DETAIL_OWNER));
    ptop_frame_mark();
    ptop_frame_mark();
    assert_fine(ptop_phase_skip(PTOP_APP, loop, "paused"));
    const ptop_artifact *artifact = finish();
    assert_holds(described(artifact), "partial (stopped-during-frame) kept=1");
    assert_int_equal(ptop_artifact_summary(artifact)->first_frame, 2);
}

static void an_overflow_counts_what_it_lost_and_where(void **state) {
    assert_holds(described(capture(4, 4, PTOP_DETAIL_NESTED, 4)),
                 "overflow () kept=4 dropped=8 in 12-16 frames=2 p95=100\n");
}

static void frames_allocate_nothing_once_each_phase_was_seen(void **state) {
    assert_fine(ptop_capture_start(5000, 15000, PTOP_DETAIL_NESTED));
    assert_fine(play_frame(1, 0));
    assert_fine(play_frame(2, 1));
    const uint64_t before = ptop_allocation_count();
    for (int id = 3; id < 5000; id++)
        assert_fine(play_frame(id, id % 2));
    assert_int_equal(ptop_allocation_count(), before);
    finish();
}

static void each_misuse_has_its_code_and_records_nothing(void **state) {
    ptop_artifact *none;
    assert_fault(ptop_capture_finish(&none), "profiler-not-enabled");
    assert_fault(ptop_capture_start(0, 1, PTOP_DETAIL_OWNER), "capture-boundary-invalid");
    assert_fault(ptop_capture_start(1, UINT64_C(1) << 53, PTOP_DETAIL_OWNER),
                 "capture-boundary-invalid");
    assert_fine(ptop_capture_start(2, 9, PTOP_DETAIL_OWNER));
    assert_fault(ptop_capture_start(2, 9, PTOP_DETAIL_OWNER), "capture-already-active");
    assert_fault(ptop_phase_begin(PTOP_APP, loop, PTOP_DETAIL_OWNER), "capture-state-invalid");
    assert_fault(ptop_frame_end(), "capture-state-invalid");
    assert_fault(ptop_frame_begin(0), "capture-state-invalid");
    assert_fine(ptop_frame_begin(5));
    assert_fault(ptop_frame_begin(6), "capture-state-invalid");
    assert_fault(ptop_phase_begin(PTOP_RENDER, loop, PTOP_DETAIL_OWNER), "profile-source-failed");
    assert_fault(ptop_phase_skip(PTOP_APP, loop, ""), "profile-source-failed");
    assert_fine(ptop_phase_begin(PTOP_APP, loop, PTOP_DETAIL_OWNER));
    assert_fault(ptop_phase_begin(PTOP_APP, loop, PTOP_DETAIL_OWNER), "capture-state-invalid");
    assert_fault(ptop_phase_end(draw), "capture-state-invalid");
    assert_fault(ptop_frame_end(), "capture-state-invalid");
    assert_fault(ptop_capture_finish(&none), "capture-state-invalid");
    assert_fine(ptop_phase_end(loop));
    assert_fine(ptop_frame_end());
    assert_fault(ptop_frame_begin(5), "capture-state-invalid");
    assert_holds(described(finish()), "kept=1 ");
}

static void a_phase_cut_short_by_a_zone_is_left_out_and_told(void **state) {
    assert_fine(ptop_capture_start(1, 9, PTOP_DETAIL_OWNER));
    assert_fine(ptop_frame_begin(1));
    ptop_zone_begin(sort);
    assert_fine(ptop_phase_begin(PTOP_APP, loop, PTOP_DETAIL_OWNER));
    ptop_zone_end(sort);
    assert_fine(ptop_phase_end(loop));
    assert_fault(ptop_frame_end(), "zones-unbalanced");
    assert_holds(described(finish()), "partial (zones-unbalanced) kept=0");
}

static void a_catalog_stands_until_its_last_lease_and_is_frozen_at_the_start(void **state) {
    const char *const other[] = {"cull", "cull"};
    ptop_lease second, third;
    assert_fine(ptop_catalog_register(PTOP_RENDER, render_phases, 1, &second));
    ptop_catalog_release(render_lease);
    ptop_catalog_release(render_lease);
    assert_fault(ptop_catalog_register(PTOP_RENDER, other, 1, &third), "phase-catalog-conflict");

    assert_fine(ptop_capture_start(1, 9, PTOP_DETAIL_NESTED));
    ptop_catalog_release(second);
    assert_fault(ptop_catalog_register(PTOP_RENDER, other, 2, &third), "phase-catalog-conflict");
    assert_fine(ptop_catalog_register(PTOP_RENDER, other, 1, &third));
    assert_fine(play_frame(1, 4));
    assert_holds(described(finish()), "render/sort < draw \"é\": 1 0 4\n");
    ptop_catalog_release(third);
    assert_fine(ptop_catalog_register(PTOP_RENDER, render_phases, 1, &render_lease));
}

static int save_to(void *path, const ptop_artifact *artifact) {
    return ptop_artifact_save(artifact, path) != NULL;
}

static void a_sink_saves_it_and_it_loads_again(void **state) {
    const char *path = file_of("old");
    ptop_artifact *loaded;
    ptop_set_sink(save_to, (void *)path);
    capture(3, 9, PTOP_DETAIL_NESTED, 3);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_fine(ptop_artifact_load(path, &loaded));
    assert_string_equal(described(own(loaded, free_artifact)), three_frames);
    assert_string_equal(tree_as_text(profile_from_bytes(output_of("cat %s", path)), ""),
                        "loop total=315000 self=210000\n"
                        "  draw \"é\" total=105000 self=90000\n"
                        "    sort total=15000 self=15000\n");

    ptop_set_sink(save_to, format_text("%s/not a folder", path));
    assert_fine(ptop_capture_start(1, 9, PTOP_DETAIL_OWNER));
    assert_fault(play_frame(1, 0), "profile-sink-failed");
    assert_holds(described(finish()), "complete () kept=3");
    ptop_set_sink(NULL, NULL);
}

static void saved_captures_pass_an_independent_validator(void **state) {
    const ptop_artifact *const artifacts[] = {capture(3, 9, PTOP_DETAIL_NESTED, 3),
                                              capture(3, 9, PTOP_DETAIL_OWNER, 0),
                                              capture(3, 2, PTOP_DETAIL_NESTED, 3)};
    const char *validate =
        "\"$(sh .make/deps.sh python jsonschema)\" -c 'import json, sys, jsonschema; "
        "jsonschema.validate(*(json.load(open(path, \"rb\")) for path in sys.argv[1:]))'";
    for (size_t i = 0; i < PTOP_COUNT(artifacts); i++) {
        const char *path = file_of("");
        assert_fine(ptop_artifact_save(artifacts[i], path));
        assert_int_equal(shell("%s %s schema/profile-capture.schema.json", validate, path).status,
                         0);
    }
    assert_int_equal(
        shell("%s %s schema/profile-capture.schema.json", validate, file_of("{}")).status, 1);
}

static void a_bad_file_is_refused_with_its_place(void **state) {
    const char *json = "{\"schemaVersion\": \"2.0\"}";
    ptop_artifact *artifact;
    const ptop_fault *fault = ptop_artifact_parse(json, strlen(json), &artifact);
    assert_fault(fault, "profile-artifact-incompatible");
    assert_string_equal(fault->path, "/schemaVersion");
    assert_null(artifact);
    assert_fault(ptop_artifact_load("no such file", &artifact), "cli-input-file-read-failed");
}

static void append_pair(void *context, const ptop_phase_row *left, const ptop_phase_row *right) {
    const char **text = context;
    *text = format_text("%s%s %" PRId64 " %" PRId64 "\n", *text, (left ? left : right)->phase,
                        left ? left->p95_us : -9, right ? right->p95_us : -9);
}

static void a_comparison_has_every_phase_of_either_side(void **state) {
    const ptop_artifact *left = capture(1, 9, PTOP_DETAIL_NESTED, 1),
                        *right = capture(2, 9, PTOP_DETAIL_NESTED, 2);
    const char *text = "";
    assert_fine(ptop_artifact_compare(left, right, append_pair, &text));
    assert_string_equal(text, "draw \"é\" 30 35\nloop 100 105\nsort -9 5\nsort -1 -1\n");
}

static void *contend(void *wins) {
    for (int i = 0; i < 300; i++) {
        ptop_lease lease;
        ptop_artifact *artifact;
        ptop_catalog_register(PTOP_APP, app_phases, 2, &lease);
        const bool has_capture = !ptop_capture_start(2, 9, PTOP_DETAIL_OWNER);
        ptop_frame_begin(1);
        ptop_phase_skip(PTOP_APP, loop, "idle");
        ptop_frame_end();
        if (has_capture && !ptop_capture_finish(&artifact)) {
            *(int *)wins += ptop_artifact_summary(artifact)->retained_events == 1 ? 1 : -9999;
            ptop_artifact_free(artifact);
        }
        ptop_catalog_release(lease);
    }
    return NULL;
}

static void a_capture_holds_only_its_own_threads_phases(void **state) {
    pthread_t threads[2];
    int wins[2] = {0};
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, contend, &wins[i]), 0);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    assert_in_range(wins[0] + wins[1], 1, 600);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CLOCKED_TEST(the_frame_limit_finishes_it_as_complete),
        CLOCKED_TEST(owner_detail_leaves_out_nested_phases),
        CLOCKED_TEST(finishing_early_is_partial),
        CLOCKED_TEST(an_overflow_counts_what_it_lost_and_where),
        CLOCKED_TEST(frames_allocate_nothing_once_each_phase_was_seen),
        CLOCKED_TEST(each_misuse_has_its_code_and_records_nothing),
        CLOCKED_TEST(a_phase_cut_short_by_a_zone_is_left_out_and_told),
        CLOCKED_TEST(a_catalog_stands_until_its_last_lease_and_is_frozen_at_the_start),
        CLOCKED_TEST(a_sink_saves_it_and_it_loads_again),
        CLOCKED_TEST(saved_captures_pass_an_independent_validator),
        TEST(a_bad_file_is_refused_with_its_place),
        CLOCKED_TEST(a_comparison_has_every_phase_of_either_side),
        TEST(a_capture_holds_only_its_own_threads_phases),
    };
    return cmocka_run_group_tests(tests, register_catalogs, NULL);
}
