"""Runs a Tracy client, connects to it as a viewer does, and discards all that it sends.

    tracy_sink.py PROGRAM PROTOCOL_VERSION

Run it in a network namespace of its own, since the client listens and broadcasts.
"""

import fcntl
import socket
import struct
import subprocess
import sys
import time

SET_INTERFACE_FLAGS, UP, PORT = 0x8914, 1, 8086


def connect():
    for _ in range(200):
        try:
            return socket.create_connection(("127.0.0.1", PORT))
        except ConnectionRefusedError:
            time.sleep(0.05)
    sys.exit("The Tracy client never listened.")


fcntl.ioctl(socket.socket(), SET_INTERFACE_FLAGS, struct.pack("16sh22x", b"lo", UP))
client = subprocess.Popen([sys.argv[1]])
try:
    with connect() as viewer:
        viewer.sendall(b"TracyPrf" + struct.pack("<I", int(sys.argv[2])))
        while viewer.recv(1 << 20):
            pass
    sys.exit(client.wait(5))
finally:
    client.kill()
