"""Gives each test an id with the reference solution, and finds it again with a student's code."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple
from zlib import crc32

from . import gaps, places, values
from .report import Report


class Found(NamedTuple):
    """One test, as its framework has collected it."""

    name: str
    variant: str | None
    function: Any
    item: Any
    # Whether its author has marked it as skipped or as known to fail.
    is_off: bool = False
    # Whether it passes by raising what its `xfail` mark names.
    must_raise: bool = False


class Wanted(NamedTuple):
    """What an id says."""

    name: str
    # Its place among the runs of its function, their number, and digests of its variant and of all.
    run: list[int] | None = None
    must_raise: bool = False
    # The top-level modules of the reference solution.
    modules: list[str] | None = None

    @staticmethod
    def parse(text: str) -> Wanted:
        name, _, rest = text.partition("\t")
        return Wanted(name, **json.loads(rest or "{}"))

    def text(self) -> str:
        rest = {key: it for key, it in self._asdict().items() if it and key != "name"}
        return f"{self.name}\t{json.dumps(rest)}" if rest else self.name


def variant_of(test: Found) -> str:
    return values.without_addresses(test.variant or "")


def digest(*tests: Found) -> int:
    return crc32(ascii(sorted(map(variant_of, tests))).encode())


def code_of(function: Any) -> Any:
    for _ in range(100):
        function = getattr(function, "__wrapped__", function)
    return getattr(function, "__code__", None)


def line_of(test: Found, file: str, lines: list[bytes]) -> int | None:
    code = code_of(test.function)
    if code is None or places.name_of(code.co_filename) != file:
        return None
    below = enumerate(lines[code.co_firstlineno - 1 :], code.co_firstlineno)
    return next((at for at, line in below if re.match(rb"\s*(async\s+)?def\s", line)), None)


def entries(found: list[Found], file: str) -> list[dict[str, object]]:
    with open(f"{places.TOP}/{file}", "rb") as source:
        lines = source.read().splitlines()
    runs: dict[str, list[Found]] = {}
    indexes = []
    for test in found:
        indexes.append(len(runs.setdefault(test.name, [])))
        runs[test.name].append(test)
    digests = {name: digest(*tests) for name, tests in runs.items()}
    listed: list[dict[str, object]] = []
    for index, test in zip(indexes, found):
        # `import *` also brings the tests that the reference has of its own.
        if test.is_off or places.is_students(getattr(code_of(test.function), "co_filename", None)):
            continue
        count, weight = len(runs[test.name]), getattr(test.function, "__weight__", None)
        is_variant = test.variant is not None or count > 1
        run = [index, count, digest(test), digests[test.name]] if is_variant else None
        listed.append(
            {
                "id": Wanted(test.name, run, test.must_raise, places.expected).text(),
                "name": test.name,
                "variant": (variant_of(test) or str(index + 1)) if is_variant else None,
                "line": line_of(test, file, lines),
                "weight": None if weight is None else float(weight),
                "is_secret": getattr(test.function, "__visibility__", "visible") != "visible",
            }
        )
    return listed


def choose(found: list[Found], wanted: Wanted, report: Report) -> Found:
    """Variants may come in another order, or have other names if the student's objects give them."""
    parts = re.split(r"::|\.", wanted.name)
    for name in (parts[0], ".".join(parts[-2:])):
        if name in gaps.causes:
            report.abort(gaps.causes[name])
    runs = [test for test in found if test.name == wanted.name]
    if wanted.run:
        index, count, own, whole = wanted.run
        named = [test for test in runs if digest(test) == own]
        is_renamed = len(runs) == count and (digest(*runs) != whole or len(named) > 1)
        runs = [runs[index]] if is_renamed else named
    if not runs:
        report.finish_absent()
    report.cover = getattr(runs[0].function, "__hide_errors__", None)
    return runs[0]
