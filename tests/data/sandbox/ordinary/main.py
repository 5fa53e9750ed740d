"""Threads, deep recursion, /dev/stdin, a temporary file and child processes."""

import multiprocessing
import subprocess
import sys
import tempfile
import threading


def depth(n: int) -> int:
    return depth(n - 1) + 1 if n else 0


def work() -> None:
    with open("/dev/stdin") as given, tempfile.TemporaryFile("w+") as file:
        file.write(str(depth(int(given.read()))))
        file.seek(0)
        print(file.read(), flush=True)


if __name__ == "__main__":
    sys.setrecursionlimit(10**6)
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(abs, [-1, -2]) == [1, 2]
    subprocess.run(["echo", "child"], check=True, start_new_session=True)
