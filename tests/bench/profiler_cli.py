"""The Firefox Profiler's command line, as a peer."""

import os
import subprocess
import tempfile

# It gives its daemon half a second to start, which a busy machine does not meet. The listing itself
# is then tried again, so that no other query is counted against it.
LOAD_AND_LIST = """load_and_list() {
    said=$(profiler-cli load "$1" 2>&1 >/dev/null) || case $said in
        *'did not become ready'*) ;;
        *) echo "$said" >&2; return 1 ;;
    esac
    deadline=$(($(date +%s) + 120))
    until profiler-cli thread samples --thread "t-$2" 2>/dev/null; do
        [ -n "$said" ] && [ "$(date +%s)" -lt "$deadline" ] || return 1
        sleep 0.1
    done
}
"""


def numbers_from(script, path, thread):
    """What a shell script prints, given a capture and a thread, in a session of its own.

    It starts with load_and_list "$@", which prints the thread's samples. None if it fails.
    """
    # It would fetch symbols, so it gets no network; and its daemon ends with the namespace.
    apart = ["unshare", "--net", "--pid", "--fork", "--mount-proc", *["-r"] * (os.geteuid() != 0)]
    with tempfile.TemporaryDirectory() as sessions:
        settings = {"PROFILER_CLI_NO_SYMBOLICATE": "1", "PROFILER_CLI_SESSION_DIR": sessions}
        command = [*apart, "sh", "-c", LOAD_AND_LIST + script, "sh", path, str(thread)]
        run = subprocess.run(command, env={**os.environ, **settings}, stdout=subprocess.PIPE)
    return list(map(int, run.stdout.split())) if run.returncode == 0 else None
