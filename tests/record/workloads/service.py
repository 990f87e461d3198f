"""service: one thread of each kind, until its input ends.

Usage: python3 service.py [children]
Threads: the main one reads its input; "parser-ü" works in Parser.parse, on the line marked "hot";
three named "idle" sleep in doze; "deep" sleeps under 300 calls of descend.
With "children" it instead works for 300 ms in in_fork, in_spawn and in_subprocess each, and ends.
First line: "service: started".
"""

import multiprocessing
import subprocess
import sys
import threading
import time


class Parser:
    def parse(self):
        while True:
            x = [i * i for i in ()] or 7
            x = pow(x, 20000) % 9  # hot


def doze():
    time.sleep(3600)


def descend(depth):
    return descend(depth - 1) if depth else doze()


def 计算(ms):
    end = time.thread_time() + ms / 1000
    while time.thread_time() < end:
        sum(range(20000))


def in_fork():
    计算(300)


def in_spawn():
    计算(300)


def in_subprocess():
    计算(300)


def children():
    for method, target in {"fork": in_fork, "spawn": in_spawn}.items():
        child = multiprocessing.get_context(method).Process(target=target)
        child.start()
        child.join()
    subprocess.check_call([sys.executable, __file__, "subprocess"])


def serve():
    threads = [("idle", doze, ())] * 3 + [("deep", descend, (300,))]
    for name, target, arguments in [*threads, ("parser-ü", Parser().parse, ())]:
        threading.Thread(name=name, target=target, args=arguments, daemon=True).start()
    print("service: started", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    {"children": children, "subprocess": in_subprocess}.get(sys.argv[-1], serve)()
