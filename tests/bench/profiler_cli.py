"""The Firefox Profiler's command line, as a peer."""

import os
import subprocess
import tempfile


def numbers_from(script, path, thread):
    """What a shell script prints, given a capture and a thread, in a session of its own.

    None if it fails, as it does when its daemon takes half a second to start.
    """
    # It would fetch symbols, so it gets no network; and its daemon ends with the namespace.
    apart = ["unshare", "--net", "--pid", "--fork", "--mount-proc", *["-r"] * (os.geteuid() != 0)]
    with tempfile.TemporaryDirectory() as sessions:
        settings = {"PROFILER_CLI_NO_SYMBOLICATE": "1", "PROFILER_CLI_SESSION_DIR": sessions}
        command = [*apart, "sh", "-c", script, "sh", path, str(thread)]
        run = subprocess.run(command, env={**os.environ, **settings}, stdout=subprocess.PIPE)
    return list(map(int, run.stdout.split())) if run.returncode == 0 else None
