"""The package, in an empty root, beside a stand-in for the alternatives of fp-utils."""

import os
import subprocess
import tempfile
from pathlib import Path

from system_case import BUILD, SystemCase, main

NAMES = {"ptop": "usr/bin/ptop", "ptop.1.gz": "usr/share/man/man1/ptop.1.gz"}


class Package(SystemCase):
    def settings(self):
        return {}

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = root = Path(folder.name)
        for path in "var/lib/dpkg/alternatives", "var/log", "etc/alternatives", "usr/bin":
            (root / path).mkdir(parents=True)
        (root / "usr/share/man/man1").mkdir(parents=True)
        self.ptop, self.capture = str(root / "usr/bin/ptop"), str(root / "capture.ptop")

    def dpkg(self, *words):
        forced = "--force-depends", "--force-script-chrootless", "--force-bad-path"
        self.expect("dpkg", f"--root={self.root}", f"--log={os.devnull}", *forced, *words)

    def install(self):
        self.dpkg("--install", max(BUILD.glob("ptop_*.deb"), key=os.path.getmtime))

    def alternatives(self, *words):
        return self.expect("update-alternatives", "--root", self.root, *words)

    def add_formatter(self, version, priority):
        words = ["--install", "/usr/bin/fpcmake", "fp-utils", f"/usr/bin/fpcmake-{version}"]
        (self.root / f"usr/bin/fpcmake-{version}").touch()
        words.append(priority)
        for name, path in NAMES.items():
            (self.root / f"{path}-{version}").touch()
            words += ["--slave", f"/{path}", name, f"/{path}-{version}"]
        self.alternatives(*words)

    def assert_names_are_ours(self):
        self.assertRegex(self.expect(self.ptop, "--version"), "^ptop ")
        manual = subprocess.check_output(["zcat", self.root / NAMES["ptop.1.gz"]])
        self.assertEqual(manual, Path("man/ptop.1").read_bytes())

    def assert_names_are_the_formatters(self, version):
        for name, path in NAMES.items():
            self.assertEqual(os.readlink(self.root / path), f"/etc/alternatives/{name}")
            self.assertEqual(
                os.readlink(self.root / "etc/alternatives" / name), f"/{path}-{version}"
            )

    def test_it_records_and_leaves_nothing(self):
        self.install()
        maps = self.record("--locks", "--", "cat", "/proc/self/maps")
        self.assertIn(f"{self.root}/usr/lib/libptop-locks.so", maps)
        (portable,) = self.root.glob("usr/lib/ptop/portable/*")
        self.assertEqual(portable.name, f"ptop-{os.uname().machine}")
        self.assertEqual(self.expect(portable, "-V"), self.expect(self.ptop, "-V"))
        self.dpkg("--purge", "ptop")
        self.assertEqual([path for path in self.root.glob("usr/**/*") if not path.is_dir()], [])

    def test_after_fp_utils_and_with_a_choice_of_its_version(self):
        self.add_formatter("1", "10")
        self.add_formatter("2", "20")
        self.alternatives("--set", "fp-utils", "/usr/bin/fpcmake-1")
        self.install()
        self.install()
        self.assert_names_are_ours()
        self.dpkg("--remove", "ptop")
        self.assert_names_are_the_formatters("1")

    def test_before_fp_utils(self):
        self.install()
        self.add_formatter("1", "10")
        self.alternatives("--remove-all", "fp-utils")
        self.add_formatter("2", "20")
        self.assert_names_are_ours()
        self.dpkg("--remove", "ptop")
        self.assert_names_are_the_formatters("2")
        self.assertIn("Status: auto", self.alternatives("--query", "fp-utils"))


if __name__ == "__main__":
    main()
