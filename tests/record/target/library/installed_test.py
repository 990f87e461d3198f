"""What a user gets from make install: ptop(3)'s examples, and the Lua module."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["PTOP_BUILD"])
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", "-O2"]
LANGUAGES = {
    "C": [*shlex.split(os.environ.get("CC", "cc")), "-std=c99", "-x", "c"],
    "C++": ["c++", "-std=c++11", "-x", "c++"],
}


def output(*command, **options):
    run = subprocess.run(command, capture_output=True, text=True, timeout=200, **options)
    if run.returncode != 0:
        raise AssertionError(f"{command} gave {run.returncode}:\n{run.stdout}{run.stderr}")
    return run.stdout


def examples(first_words):
    blocks = re.findall(
        r"^\.Bd -literal.*?\n(.*?)^\.Ed", Path("man/ptop.3").read_text(), re.M | re.S
    )
    return [block.replace("\\e", "\\") for block in blocks if block.startswith(first_words)]


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        variables = {
            name: value for name, value in os.environ.items() if not name.startswith("MAKE")
        }
        output(
            "make",
            "--old-file=all",
            "install",
            f"BUILD={BUILD}",
            "PREFIX=/opt/ptop",
            f"DESTDIR={cls.folder}",
            env=variables,
        )
        cls.lib = cls.folder / "opt/ptop/lib"
        cls.variables = {
            **os.environ,
            "LD_LIBRARY_PATH": str(cls.lib),
            "LUA_CPATH": f"{cls.lib}/lua/5.4/?.so",
        }
        is_sanitized = "__asan_init" in output("nm", BUILD / "libptop.a")
        cls.sanitizers = ["-fsanitize=address,undefined"] if is_sanitized else []

    def flags(self, *options):
        variables = {
            **os.environ,
            "PKG_CONFIG_PATH": str(self.lib / "pkgconfig"),
            "PKG_CONFIG_SYSROOT_DIR": str(self.folder),
        }
        return shlex.split(output("pkg-config", *options, "ptop", env=variables))

    def build(self, compiler, source, flags):
        program = self.folder / "program"
        output(*compiler, "-", "-x", "none", *flags, *self.sanitizers, "-o", program, input=source)
        return program

    def run_examples(self, flags):
        printed = []
        for language, compiler in LANGUAGES.items():
            for source in examples("#include"):
                with self.subTest(language=language, source=source[:200]):
                    program = self.build([*compiler, *STRICT], source, flags)
                    printed.append(output(program, cwd=self.folder, env=self.variables))
        self.assertEqual(len(printed), 6)
        return "".join(printed)

    def test_the_examples_with_the_shared_library(self):
        printed = self.run_examples(self.flags("--cflags", "--libs"))
        self.assertEqual((printed.count("rows: 3"), printed.count("complete, 120 frames")), (2, 2))
        self.assertRegex(
            output("objdump", "-p", self.folder / "program"), r"NEEDED +libptop\.so\.1\n"
        )

    def test_the_examples_with_the_static_library(self):
        flags = [
            str(self.lib / "libptop.a") if flag == "-lptop" else flag
            for flag in self.flags("--cflags", "--libs", "--static")
        ]
        self.assertEqual(self.run_examples(flags).count("complete, 120 frames"), 2)

    def test_the_examples_compiled_out_need_no_library(self):
        printed = self.run_examples(["-DPTOP_DISABLE", *self.flags("--cflags")])
        self.assertEqual(printed.count("profiling is compiled out"), 4)

    def test_gpu_zones_need_no_gl_and_compile_out(self):
        source = f"""#include <ptop.h>
            #define SDL_GL_SwapWindow(window) is_running--
            static void draw_shadows(void) {{}}
            int main(void) {{ int is_running = 3; {examples("ptop_gpu")[0]} return is_running; }}"""
        for flags in (
            self.flags("--cflags", "--libs"),
            ["-DPTOP_DISABLE", *self.flags("--cflags")],
        ):
            for compiler in LANGUAGES.values():
                output(self.build([*compiler, *STRICT], source, flags), env=self.variables)
        self.assertNotRegex(output("objdump", "-p", self.lib / "libptop.so"), "NEEDED.*GL")

    def test_the_library_has_just_the_names_of_the_header_and_the_manual(self):
        declared = set(
            re.findall(
                r"^(?:PTOP_\w+_\(|extern).*?\b(ptop_\w+)(?:, \(|;)",
                Path("record/include/ptop.h").read_text(),
                re.M,
            )
        )
        for library, option in (("libptop.so", "-D"), ("libptop.a", "-g")):
            lines = output("nm", option, "--defined-only", self.lib / library).splitlines()
            self.assertEqual(
                {
                    line.split()[2]
                    for line in lines
                    if len(line.split()) == 3 and "__odr_asan" not in line
                },
                declared,
            )
        manual = Path("man/ptop.3").read_text()
        self.assertEqual(
            [name for name in declared if name not in manual and not name.endswith("_")], []
        )

    def lua(self, script):
        if not output("sh", ".make/deps.sh", "lua").strip():
            self.skipTest("there is no Lua 5.4")
        host = self.folder / "host"
        if not host.exists():
            lua = shlex.split(
                output(
                    "pkg-config", "--cflags", "--libs", output("sh", ".make/deps.sh", "lua").strip()
                )
            )
            source = Path("tests/record/target/lua/host.c").read_text()
            self.build(LANGUAGES["C"], source, [*self.flags("--cflags", "--libs"), *lua]).rename(
                host
            )
        return output(
            host, f'local ptop = require "ptop"\n{script}', env=self.variables
        ).splitlines()

    def test_lua_zones_nest_with_c_zones(self):
        self.assertEqual(
            self.lua('local z <close> = ptop.zone("Lua") work(3) ptop.frame_mark()'),
            ["  C 3", " Lua 3", "host 3"],
        )

    def test_the_lua_example(self):
        self.assertIn(" update 0", self.lua(examples("local")[0]))

    def test_a_lua_error_ends_its_zones(self):
        script = 'pcall(function() local z <close> = ptop.zone("a") ptop.zone("left open") work(1) error() end) work(2)'
        self.assertEqual(self.lua(script), ["   C 1", "  left open 1", " a 1", " C 2", "host 3"])
        self.assertEqual(
            self.lua('local z <close> = ptop.zone("a") error("out", 0)'),
            ["error: out", " a 0", "host 0"],
        )

    def test_a_sleeping_coroutine_has_no_open_zones(self):
        resumers = [
            "local co = coroutine.create(body) local go = function() assert(coroutine.resume(co)) end",
            "local go = coroutine.wrap(body)",
            "local co = coroutine.create(body) local go = function() resume_from_c(co) end",
        ]
        for resumer, sleep in [
            *((r, "coroutine.yield()") for r in resumers),
            *((r, "yield_from_c()") for r in resumers[:2]),
        ]:
            with self.subTest(resumer=resumer, sleep=sleep):
                script = f'local function body() local z <close> = ptop.zone("co") work(1) {sleep} work(4) end {resumer} go() work(2) go()'
                self.assertEqual(
                    self.lua(script), ["  C 1", " co 1", " C 2", "  C 4", " co 4", "host 7"]
                )

    def test_a_coroutine_that_dies_or_is_closed(self):
        script = """local co = coroutine.create(function(x) local z <close> = ptop.zone("co") work(coroutine.yield(x, 2)) error("e", 0) end)
            print(coroutine.resume(co, 1)) print(coroutine.resume(co, 5)) print(coroutine.resume(co)) coroutine.close(co)
            print(pcall(coroutine.wrap(function() local z <close> = ptop.zone("w") print(coroutine.resume(coroutine.running())) work(1) error("f", 0) end)))"""
        self.assertEqual(
            self.lua(script),
            [
                "true\t1\t2",
                "false\te",
                "false\tcannot resume dead coroutine",
                "false\tcannot resume non-suspended coroutine",
                "false\tf",
                " co 0",
                "  C 5",
                " co 5",
                "  C 1",
                " w 1",
                "host 6",
            ],
        )


if __name__ == "__main__":
    unittest.main()
