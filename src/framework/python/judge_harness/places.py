"""Whose a file of the working folder is."""

from __future__ import annotations

import os
from types import FrameType

TOP = os.getcwd()
TESTS = os.path.join(TOP, "tests")
# The folders in which the code under test is looked for.
ROOTS = [TOP, os.path.join(TOP, "src")]
# The files of the code that are the problem's own.
given: set[str] = set()
# The top-level modules of the reference solution, which a student is expected to have too.
expected: list[str] = []


def name_of(path: object) -> str | None:
    """The name in the working folder of what lies there."""
    if not isinstance(path, str) or not path or path.startswith("<"):
        return None
    whole = os.path.normpath(os.path.join(TOP, path))
    return whole[len(TOP) + 1 :] if whole.startswith(TOP + "/") else None


def is_test(path: object) -> bool:
    return f"{name_of(path)}/".startswith("tests/")


def is_code(path: object) -> bool:
    return name_of(path) is not None and not is_test(path)


def is_students(path: object) -> bool:
    return is_code(path) and name_of(path) not in given


def folders_above(file: str) -> list[str]:
    """The folders of `tests/` that hold the file, the nearest first."""
    parts = file.split("/")
    return [os.path.join(TOP, *parts[:end]) for end in range(len(parts) - 1, 0, -1)]


def calls(error: BaseException) -> list[tuple[FrameType, int]]:
    """The frames that an exception has left, each with its line, the innermost first."""
    found, link = [], error.__traceback__
    while link:
        found.append((link.tb_frame, link.tb_lineno or 0))
        link = link.tb_next
    return found[::-1]


def own_calls(error: BaseException) -> list[tuple[FrameType, int]]:
    """Those of the tests and of the code under test."""
    return [call for call in calls(error) if name_of(call[0].f_code.co_filename)]


def is_from_student(error: BaseException) -> bool:
    return any(is_students(frame.f_code.co_filename) for frame, _ in own_calls(error)[:1])
