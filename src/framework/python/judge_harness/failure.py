"""Makes a record of an exception that ended a test."""

from __future__ import annotations

import re
import traceback
import unittest
from typing import Any, Dict

from . import gaps, places, values

Record = Dict[str, Any]

MAX_MESSAGE_CHARS = 20_000
MAX_FRAMES = 50
MAIN_GUARD = 'Put the code that runs your program under `if __name__ == "__main__":`.'
# pytest explains each part of an expression, even that a function is that function.
PLAIN_PART = re.compile(
    r"(?m)^ *\+ +(where|and) +(<(function|bound method|built-in|module|class) .*> = .*\w"
    r"|.* = (<function )?approx>?\(.*|(.*) = \5)$\n?"
)
FUNCTION = re.compile(r"<(?:function|class) '?(?:[\w.<>]*\.)?(\w+)'?>(?=\()")


def describe(error: BaseException) -> Record:
    # pytest raises a skip of its own in the place of unittest's.
    if is_outcome(error, "Skipped") and isinstance(error.__context__, unittest.SkipTest):
        error = error.__context__
    try:
        record = examine(error)
    except BaseException:
        # The student's `__repr__` or `__str__` has failed.
        status = "failed" if is_assertion(error) else "crashed"
        record = {"status": status, "message": type(error).__name__}
    record["message"] = values.without_addresses(record["message"])[:MAX_MESSAGE_CHARS].strip()
    record["message"] = record["message"].replace(places.TOP + "/", "")
    return {"frames": frames(error), **record}


def frames(error: BaseException) -> list[Record]:
    found = [(frame.f_code.co_filename, line) for frame, line in places.own_calls(error)]
    if isinstance(error, SyntaxError) and places.name_of(error.filename):
        found.insert(0, (str(error.filename), error.lineno or 0))
    # Without its repeats, a deep recursion leaves room for the test's own line.
    once = list(dict.fromkeys(found))
    del once[MAX_FRAMES // 2 : -MAX_FRAMES // 2]
    return [{"file": places.name_of(file), "line": line} for file, line in once]


def is_outcome(error: BaseException, *names: str) -> bool:
    """Whether pytest raises it to end a test in one of these ways."""
    kinds = [it.__name__ for it in type(error).__mro__]
    return "OutcomeException" in kinds and kinds[0] in names


def is_assertion(error: BaseException) -> bool:
    is_kind = isinstance(error, AssertionError) or is_outcome(error, "Failed")
    # The student's code may call a mock or a function of the test's, which then asserts.
    return is_kind and not places.is_from_student(error)


def examine(error: BaseException) -> Record:
    if isinstance(error, unittest.SkipTest) or is_outcome(error, "Skipped", "XFailed"):
        who = "your code skipped the test" if places.is_from_student(error) else "it was skipped"
        return {"status": "skipped", "message": f"{who}: {error}".rstrip(": ")}
    if isinstance(error, SyntaxError) and places.is_code(error.filename):
        where = f"{places.name_of(error.filename)}:{error.lineno}"
        return {"status": "unbuilt", "message": f"{where}: {words(error)}"}
    if lack := gaps.lacking(error):
        return {"status": "unbuilt", "message": lack}
    if not is_assertion(error):
        return {"status": "crashed", "message": crash(error)}
    message = FUNCTION.sub(r"\1", PLAIN_PART.sub("", values.without_addresses(str(error))))
    message = "\n".join([message.strip() or "an `assert` of the test did not hold", *notes(error)])
    record: Record = {"status": "failed", "message": message}
    try:
        record["values"] = values.of(error)
    except Exception:
        record["values"] = None
    # A test often catches what the student's code raises, only to fail in its own words.
    caught = error.__context__
    if isinstance(caught, Exception) and (lack := gaps.lacking(caught)):
        return {"status": "unbuilt", "message": f"{lack}\n{message}"}
    if caught and places.is_from_student(caught):
        record["frames"] = frames(caught)[:1] + frames(error)
    return record


def notes(error: BaseException) -> list[str]:
    return [str(it) for it in getattr(error, "__notes__", [])]


def words(error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        *lines, last = traceback.format_exception_only(type(error), error)
        return last + "".join(lines[1:])
    # judge knows exhausted memory by this name, which numpy's own exception does not have.
    name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    text = str(error)
    if name == "FixtureLookupError":
        text = f"there is no fixture `{getattr(error, 'argname', '')}`"
    return "\n".join([f"{name}: {text}" if text else name, *notes(error)])


def crash(error: BaseException) -> str:
    imported = [it.f_code for it, _ in places.own_calls(error) if it.f_globals.get("__name__") != "__main__"]
    loading = [it for it in imported if it.co_name == "<module>" and places.is_students(it.co_filename)]
    who = "your code" if places.is_from_student(error) else "the test"
    if isinstance(error, SystemExit):
        deed = f"called exit({'' if error.code is None else repr(error.code)})"
    elif isinstance(error, EOFError) and "reading a line" in str(error):
        deed = "called input()"
    elif loading:
        name = places.name_of(loading[0].co_filename)
        return f"{words(error)}\nThis happened while {name} was being imported."
    else:
        return words(error)
    if loading:
        name = places.name_of(loading[0].co_filename)
        return f"{name} {deed} while it was being imported\n{MAIN_GUARD}"
    sequel = "before the test was over" if isinstance(error, SystemExit) else "with no input left"
    return f"{who} {deed} {sequel}"
