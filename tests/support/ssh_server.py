"""An sshd of a test's own on the loopback address, and an ssh that can reach nothing else."""

import os
import shlex
import shutil
import socket
import subprocess
import time
import unittest
from pathlib import Path

SSH = shutil.which("ssh")
SSHD = shutil.which("sshd", path=os.environ["PATH"] + ":/usr/sbin:/sbin")
PHRASE = "throw-away phrase"
PATIENCE_S = 120
needs_ssh = unittest.skipUnless(SSH and SSHD, "needs ssh and sshd, from OpenSSH")


def unused_socket() -> socket.socket:
    """Nobody else is given its port, but a server that asks for it may listen there."""
    reserved = socket.socket()
    reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reserved.bind(("127.0.0.1", 0))
    return reserved


def start_server(case: type[unittest.TestCase], keys: Path, variables: str) -> int:
    """Admits the keys "plain" and "guarded", but not "stranger". Returns the port."""
    for name, phrase in (("host", ""), ("plain", ""), ("guarded", PHRASE), ("stranger", "")):
        options = ["-q", "-t", "ed25519", "-a", "1", "-N", phrase]
        subprocess.check_call(["ssh-keygen", *options, "-f", keys / name])
    admitted = [(keys / f"{name}.pub").read_text() for name in ("plain", "guarded")]
    (keys / "admitted").write_text("".join(admitted))
    reserved = unused_socket()
    case.addClassCleanup(reserved.close)
    port = reserved.getsockname()[1]
    (keys / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {keys}/host\nPidFile none\n"
        f"AuthorizedKeysFile {keys}/admitted\nAuthenticationMethods publickey\n"
        f"StrictModes no\nPermitUserRC no\nSetEnv {variables}\n"
    )
    if os.getuid() == 0:
        os.makedirs("/run/sshd", mode=0o755, exist_ok=True)  # else left to its service
    server = subprocess.Popen([SSHD, "-D", "-f", keys / "sshd_config", "-E", keys / "log"])
    case.addClassCleanup(server.wait)
    case.addClassCleanup(server.terminate)
    deadline = time.monotonic() + PATIENCE_S
    while not ((keys / "log").exists() and "listening" in (keys / "log").read_text()):
        if server.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError("sshd did not start: " + (keys / "log").read_text())
        time.sleep(0.02)
    return port


def install_client(folder: Path) -> None:
    """Makes bin/ssh, which notes its process id in ssh.pid."""
    (folder / "bin").mkdir()
    wrapper = folder / "bin/ssh"
    wrapper.write_text(
        f'#!/bin/sh\necho $$ >{folder}/ssh.pid\nexec {shlex.quote(SSH)} -F {folder}/config "$@"\n'
    )
    wrapper.chmod(0o755)


def configure_client(folder: Path, keys: Path, port: int, key: str, knows_host: bool) -> None:
    """Whatever host is named, ssh goes to this server, and uses nothing of the user's."""
    known = f"[127.0.0.1]:{port} {(keys / 'host.pub').read_text()}"
    (folder / "known").write_text(known if knows_host else "")
    (folder / "config").write_text(
        f"HostName 127.0.0.1\nPort {port}\nIdentityFile {keys / key}\n"
        f"IdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile {folder}/known\n"
        "GlobalKnownHostsFile none\nRequestTTY force\nRemoteCommand echo logged in\n"
        "KexAlgorithms curve25519-sha256\n"
    )
