"""Gathers what becomes of the test, and ends the process with the report."""

from __future__ import annotations

import sys
from json import dumps

# A test may leave mocks in place of these.
from os import O_CREAT, O_TRUNC, O_WRONLY, _exit, getpid, write
from os import open as open_file
from time import process_time
from typing import NoReturn

from . import failure, gaps, gradescope


class Report:
    def __init__(self, path: str, is_list: bool) -> None:
        self.path, self.is_list, self.process = path, is_list, getpid()
        self.startup_ms: float | None = None
        self.has_started = False
        self.failure: failure.Record | None = None
        # What the test's author wants said in place of any failure.
        self.cover: str | None = None

    def end_startup(self) -> None:
        if self.startup_ms is None:
            self.startup_ms = process_time() * 1000

    def start_test(self) -> None:
        self.end_startup()
        self.has_started = True

    def fail(self, error: BaseException) -> None:
        """Only the first failure is told."""
        if self.failure is None:
            self.failure = failure.describe(error)

    def fail_with(self, message: str) -> None:
        self.failure = self.failure or {"status": "failed", "message": message}

    def name_part(self, part: str) -> None:
        """Adds which subtest it was to the failure that was just told."""
        if self.failure and part and not self.failure.get("part"):
            self.failure.update(part=part, message=f"{self.failure['message']}\nin subtest {part}")

    def abort(self, error: BaseException) -> NoReturn:
        self.fail(error)
        self.finish(False)

    def finish(self, has_passed: bool) -> NoReturn:
        credit = gradescope.credit()
        if credit is not None:
            self.fail_with("the test gives {:g} of its {:g} points".format(*gradescope.score[0]))
        record = self.failure or {"status": "passed" if has_passed else "unfinished"}
        if gaps.needed:
            cause = failure.describe(gaps.needed[0])
            is_lack = cause["status"] == "unbuilt"
            record = {**cause, "frames": (is_lack and record.get("frames")) or cause["frames"]}
        if self.is_list:
            where = "".join(f"\n  at {it['file']}:{it['line']}" for it in record.get("frames", []))
            self.refuse(record.get("message", "") + where)
        if self.cover and record["status"] in ("failed", "crashed"):
            record = {"status": record["status"], "message": self.cover}
        self.write({**record, "credit": credit, "startup_ms": self.startup_ms})

    def finish_absent(self) -> NoReturn:
        """Ends the run of a test that the file does not have with this code."""
        for cause in gaps.causes.values():
            self.abort(cause)
        self.failure = {"status": "absent", "message": "with your code, there is no such test"}
        self.finish(False)

    def refuse(self, why: str) -> NoReturn:
        print(why, file=sys.__stderr__)
        self.write(None)

    def write(self, content: object) -> NoReturn:
        """Nothing of the student's runs after this: no `atexit` function, thread or finalizer."""
        for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
            try:
                stream.flush()  # type: ignore[union-attr]
            except BaseException:
                continue
        if getpid() == self.process:
            data = dumps(content, ensure_ascii=False, allow_nan=False).encode(errors="replace")
            file = open_file(self.path, O_WRONLY | O_CREAT | O_TRUNC, 0o600)
            while data:
                data = data[write(file, data) :]
        _exit(0)
