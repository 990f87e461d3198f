"""A ptop that is built with musl records programs that are, from outside."""

import subprocess
import tempfile

from system_case import BUILD, SystemCase, main, take_terminal


class Musl(SystemCase):
    ptop = str(BUILD / "musl/ptop")

    def settings(self, has_terminal=False):
        return {"preexec_fn": take_terminal if has_terminal else None, "env": {"TERM": "xterm"}}

    def test_it_records_attaches_and_shows(self):
        with tempfile.TemporaryDirectory() as folder:
            self.capture = f"{folder}/capture.ptop"
            for name in "plain", "steady":
                source = f"tests/record/workloads/{name}.c"
                flags = "-O2", "-g", "-I.", "-o", f"{folder}/{name}"
                subprocess.run(["musl-gcc", source, *flags], check=True)
            self.check_outside_samplers(f"{folder}/plain", f"{folder}/steady")
            self.record("--allocations", "--", f"{folder}/plain")
            self.assertIn("its locks and allocations cannot be recorded", self.said)


if __name__ == "__main__":
    main()
