"""libptop-gl.so is in every recorded program: the loader must answer as it would without it."""

import sys
import unittest

from graphics import FAKE_EGL, Recording, needs_library, needs_program

HEADERS = "#include <dlfcn.h>\n#include <stdio.h>\n"
PLUGIN = """
unsigned eglSwapBuffers(void *, void *);
unsigned linked(void) { return eglSwapBuffers(0, 0) + 100; }
unsigned by_tail_call(void) { return eglSwapBuffers(0, 0); }
unsigned by_default(void) {
    unsigned (*swap)(void *, void *) = dlsym(RTLD_DEFAULT, "eglSwapBuffers");
    return swap(0, 0);
}
int sees_own_scope(void) { return dlsym(RTLD_DEFAULT, "eglGetCurrentContext") != 0; }
int next_is_below(void) { return dlsym(RTLD_NEXT, "eglGetCurrentContext") && !dlsym(RTLD_NEXT, "linked"); }
"""
PROBE = """
int main(void) {
    const char *names[] = {"glXSwapBuffers", "eglSwapBuffers", "glXGetProcAddress", "absent",
                           "glXGetProcAddressARB", "eglGetProcAddress", "getenv"};
    void *handles[] = {RTLD_DEFAULT, RTLD_NEXT, dlopen(0, RTLD_NOW), dlopen("libc.so.6", RTLD_NOW)};
    for (int handle = 0; handle < 4; handle++)
        for (int name = 0; name < 7; name++) {
            int is_found = dlsym(handles[handle], names[name]) != 0;
            const char *error = dlerror();
            printf("%d %s\\n", is_found, error ? error : "no error");
        }
}
"""
OVERLAY = """
unsigned eglSwapBuffers(void *display, void *surface) {
    unsigned (*real)(void *, void *) = dlsym(%s, "eglSwapBuffers");
    return real(display, surface) + 10;
}
"""


class Loader(Recording):
    def library(self, answer):
        name = f"libfake{answer}.so"
        return self.build(name, FAKE_EGL.read_text(), f"-DANSWER={answer}")

    def plugin(self, answer):
        return self.build(f"plugin{answer}.so", HEADERS + PLUGIN, self.library(answer))

    def check(self, script, printed, swaps):
        """ctypes opens with RTLD_LOCAL, and looks up with dlsym."""
        command = [sys.executable, "-c", f"from ctypes import *\nimport _ctypes\n{script}"]
        self.assertEqual(self.succeed(*command).stdout, printed)
        self.assertEqual(self.record(*command).stdout, printed)
        self.assertEqual(len(self.frames()), swaps - 1)

    def test_a_program_without_gl_finds_none_and_gets_the_same_errors(self):
        probe = self.build("probe", HEADERS + PROBE)
        alone = self.succeed(probe).stdout
        self.assertEqual(alone.count("1 no error"), 4)
        self.assertEqual(self.record(probe).stdout, alone)

    def test_a_local_plugin_keeps_its_scope(self):
        script = f"""p = CDLL("{self.plugin(1)}")
print(p.by_tail_call(), p.linked(), p.by_default(), p.sees_own_scope(), p.next_is_below())
print(hasattr(CDLL(None), "eglSwapBuffers"))"""
        self.check(script, "1 101 1 1 1\nFalse\n", swaps=3)

    def test_two_gl_libraries_are_kept_apart(self):
        script = f"""a, b = CDLL("{self.plugin(1)}"), CDLL("{self.plugin(2)}")
swaps = [a.linked, b.linked, a.eglSwapBuffers, b.eglSwapBuffers]
print([swap(None, None) for swap in swaps * 2])"""
        self.check(script, "[101, 102, 1, 2, 101, 102, 1, 2]\n", swaps=8)

    def test_gl_can_be_unloaded_and_another_loaded(self):
        script = f"""for path in ["{self.plugin(1)}", "{self.plugin(2)}"] * 2:
    plugin = CDLL(path)
    print(plugin.linked())
    _ctypes.dlclose(plugin._handle)
print("libfake" in open("/proc/self/maps").read())"""
        self.check(script, "101\n102\n101\n102\nFalse\n", swaps=4)

    def test_what_get_proc_address_gives_is_one_frame_a_swap(self):
        script = f"""find = CDLL("{self.library(7)}").eglGetProcAddress
find.restype = c_void_p
form = CFUNCTYPE(c_uint, c_void_p, c_void_p, c_void_p, c_int)
for name in [b"eglSwapBuffers", b"eglSwapBuffersWithDamageKHR"] * 2:
    print(form(find(name))(None, None, (c_int * 3)(4, 5, 6), 3))
print(find(b"eglSwapBuffersWithDamageEXT"))"""
        self.check(script, "7\n6\n7\n6\nNone\n", swaps=4)

    def test_an_overlay_still_gets_its_turn(self):
        library = self.library(1)
        source = """unsigned eglSwapBuffers(void *, void *);
            int main(void) { for (int i = 0; i < 3; i++) printf("%u ", eglSwapBuffers(0, 0)); }"""
        program = self.build("program", HEADERS + source, library)
        for handle in ("RTLD_NEXT", f'dlopen("{library}", RTLD_NOW)'):
            with self.subTest(handle):
                overlay = self.build("overlay.so", HEADERS + OVERLAY % handle)
                self.assertEqual(self.record(program, LD_PRELOAD=overlay).stdout, "11 11 11 ")
                self.assertEqual(self.frame_ids(), [1, 2])

    @needs_library("asan")
    @needs_library("tsan")
    def test_sanitizers_start(self):
        for sanitizer in ("address", "thread"):
            with self.subTest(sanitizer):
                probe = self.build("probe", HEADERS + PROBE, f"-fsanitize={sanitizer}")
                # An old ThreadSanitizer cannot start where the kernel spreads mappings widely.
                run = self.succeed("setarch", "-R", *self.recorder(), probe)
                self.assertEqual(run.stdout.count("1 no error"), 4)

    @needs_program("node")
    def test_node_starts(self):
        self.assertEqual(self.record("node", "-p", "6 * 7").stdout, "42\n")


if __name__ == "__main__":
    unittest.main()
