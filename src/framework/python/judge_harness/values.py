"""The two values that an assertion found unequal, as text."""

from __future__ import annotations

import re
import sys
from types import FrameType
from typing import Any

from . import places

MAX_CHARS = 200_000
WIDTH = 60
ADDRESS = re.compile(r" at 0x[0-9a-f]+(?=>)| id='\d+'(?=>)")
# The assertions of unittest whose first two arguments should have been equal.
EQUALITIES = re.compile(r"assert(Almost|MultiLine|Sequence|List|Tuple|Set|Dict)?Equals?")

# The last comparison that an `assert` statement made: its frame, its line and its two sides.
compared: list[tuple[FrameType, int, object, object]] = []


def note(frame: FrameType, left: object, right: object) -> None:
    compared[:] = [(frame, frame.f_lineno, left, right)]


def equal(left: Any, right: Any) -> Any:
    """`left == right` in an `assert` statement."""
    result = left == right
    if result is not True:
        note(sys._getframe(1), left, right)
    return result


def without_addresses(text: str) -> str:
    return ADDRESS.sub("", text)


def sides(error: BaseException) -> tuple[object, object] | None:
    calls = places.calls(error)
    for frame, line, left, right in compared:
        is_bare = not error.args and calls[0][0] is frame and line >= calls[0][1]
        if calls[0] == (frame, line) or is_bare:
            return left, right
    found = None
    for frame, _ in calls:
        code = frame.f_code
        if places.name_of(code.co_filename):
            break
        if "__unittest" in frame.f_globals and EQUALITIES.fullmatch(code.co_name):
            first, second = (frame.f_locals.get(name) for name in code.co_varnames[1:3])
            found = first, second
    return found


def of(error: BaseException) -> dict[str, object] | None:
    import pprint

    pair = sides(error)
    if pair is None:
        return None
    if all(isinstance(it, str) for it in pair):
        left, right = map(str, pair)
    else:
        left, right = (without_addresses(pprint.pformat(it, width=WIDTH)) for it in pair)
        # A value on one line would have nothing in common with a like one on many.
        if ("\n" in left) != ("\n" in right) and type(pair[0]) is type(pair[1]):
            width = min(len(left), len(right)) - 1
            left, right = (without_addresses(pprint.pformat(it, width=width or 1)) for it in pair)
    if max(len(left), len(right)) > MAX_CHARS:
        same = next((at for at, it in enumerate(zip(left, right)) if it[0] != it[1]), None)
        same = min(len(left), len(right)) if same is None else same
        start = max(0, same - MAX_CHARS // 2)
        left, right = (it[start : start + MAX_CHARS] for it in (left, right))
    is_expected = type(pair[0]).__name__.startswith("Approx")
    texts: dict[str, object] = {"left": left, "right": right, "left_is_expected": is_expected}
    return texts if left != right else None
