"""GPU zones, on Mesa's software renderer and on a made-up GPU with an awkward clock."""

import unittest

from graphics import FAKE_EGL, Recording, needs_library
from record_case import BUILD, MS

GPU = BUILD / "tests/record/instrumented/gpu"
CORE, OLD, ES = ("gl", "3", "3"), ("gl", "2", "1"), ("es", "2", "0")


class GpuRecording(Recording):
    def weights(self, measure, *options):
        rows = self.ask("stacks", "--measure", measure, *options)
        return {";".join(row["stack"]): row["weight"] for row in rows}

    def counts(self):
        rows = self.ask("functions", "--measure", "gpu")["functions"]
        return {row["name"]: row["spans"]["count"] for row in rows}

    def time_within(self, zone, number):
        return sum(self.weights("gpu", "--frame-marker", zone, "--frame-id", str(number)).values())

    def assert_dropped(self, count, run, cause):
        completeness = self.ask("summary")["completeness"]
        self.assertEqual(completeness["status"], "overflow")
        self.assertEqual(completeness["droppedEventCount"], count)
        self.assertIn(cause, run.stderr)


@needs_library("EGL_mesa")
class Mesa(GpuRecording):
    def check_times(self, api):
        self.record(GPU, "timed", *api)
        self.assertEqual(self.frame_ids(), [1, 2, 3, 4, 5, 6])
        self.assertEqual(self.counts(), {"scene": 6, "light": 6, "heavy": 6})
        gpu = self.weights("gpu")
        self.assertEqual(set(gpu) - {"scene"}, {"scene;light", "scene;heavy"})
        # "render" begins before the first command, and ends after glFinish.
        renders = [("--frame-marker", "render", "--frame-id", str(n)) for n in range(1, 7)]
        frames = [(self.weights("gpu", *one), self.weights("zones", *one)) for one in renders]
        within = sum(sum(drawn.values()) for drawn, _ in frames)
        self.assertAlmostEqual(within, sum(gpu.values()), delta=1 * MS)
        # A stall lengthens the zone that it falls in, so the frames that had none must tell.
        light, heavy = (
            min(drawn[f"scene;{name}"] for drawn, _ in frames) for name in ("light", "heavy")
        )
        self.assertGreater(heavy, 2 * light)
        shares = [sum(drawn.values()) / sum(waited.values()) for drawn, waited in frames]
        self.assertGreater(max(shares), 0.5)

    def test_zones_lie_within_the_time_that_the_cpu_waited_for_them(self):
        self.check_times(CORE)

    def test_the_same_with_gles(self):
        self.check_times(ES)

    def test_an_old_version_has_timers_as_an_extension(self):
        self.record(GPU, "plain", *OLD, MESA_GL_VERSION_OVERRIDE="2.1")
        self.assertEqual(self.counts(), {"plain": 3})

    def test_a_context_without_timers_is_reported_and_gets_no_error(self):
        lacking = {"MESA_EXTENSION_OVERRIDE": "-GL_ARB_timer_query -GL_EXT_disjoint_timer_query"}
        for api, variables in [
            (OLD, {"MESA_GL_VERSION_OVERRIDE": "2.1", **lacking}),
            (ES, lacking),
            (ES, {"MESA_GLES_VERSION_OVERRIDE": "2.0"}),
        ]:
            with self.subTest(api=api, variables=variables):
                run = self.record(GPU, "plain", *api, **variables)
                self.assertEqual(run.stdout, "not timed\n")
                self.assertIn("has no timestamp queries", run.stderr)

    def test_nothing_is_timed_while_nobody_records(self):
        self.assertEqual(self.succeed(GPU, "plain", *CORE).stdout, "not timed\n")

    def test_without_a_context(self):
        self.assertIn("no current context", self.record(GPU, "no_context", *CORE).stderr)

    def test_errors_and_bindings_stay_as_they_were(self):
        self.record(GPU, "state", *CORE)
        self.assertEqual(self.counts(), {"kept": 2, "left open": 2})

    def test_each_context_has_its_own_queries(self):
        run = self.record(GPU, "contexts", *CORE)
        self.assertEqual(self.counts(), {"first": 2, "second": 4})
        self.assert_dropped(3, run, "not current")

    def test_a_full_pool_drops_and_counts_and_recovers(self):
        run = self.record(GPU, "flood", *CORE)
        self.assertEqual(self.counts(), {"outer": 1, "inner": 8191, "after": 100})
        self.assert_dropped(9, run, "too many")

    def test_they_stay_out_of_a_profile_capture(self):
        self.assertEqual(self.record(GPU, "bounded", *CORE).stdout, "complete 1\n")
        self.assertEqual(self.counts(), {"draw": 3})

    def test_a_program_that_marks_frames_keeps_its_own(self):
        self.record(GPU, "own_frames", *ES)
        self.assertEqual(self.frame_ids(), [1, 3, 5, 7, 9])


class MadeUp(GpuRecording):
    def record_scene(self, scene):
        self.build("libEGL.so.1", FAKE_EGL.read_text(), "-Wl,-soname,libEGL.so.1")
        return self.record(GPU, scene, *CORE, LD_LIBRARY_PATH=str(self.folder))

    def test_a_late_gpu_with_a_wrapping_clock_is_aligned_and_never_waited_for(self):
        self.record_scene("late")
        total = self.weights("gpu")["work"]
        self.assertGreaterEqual(total, 99 * MS)
        self.assertAlmostEqual(self.time_within("later", 1), total, delta=1 * MS)
        self.assertLess(self.time_within("first 30 ms", 1), self.overrun() + 1 * MS)

    def overrun(self):
        return self.weights("zones")["later;first 30 ms"] - 30 * MS

    def test_zones_from_before_a_jump_of_the_clock_are_dropped(self):
        run = self.record_scene("jump")
        self.assertEqual(self.counts(), {"after": 1})
        self.assert_dropped(2, run, "clock jumped")


if __name__ == "__main__":
    unittest.main()
