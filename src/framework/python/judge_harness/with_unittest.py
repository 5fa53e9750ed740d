"""Collects a file's tests with unittest, and runs one."""

from __future__ import annotations

import importlib
import sys
import unittest
from types import ModuleType
from typing import Any, Callable, Iterator

from .listing import Found
from .report import Report


def flatten(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from flatten(test) if isinstance(test, unittest.BaseTestSuite) else [test]


def is_off(*holders: object) -> bool:
    marks = ("__unittest_skip__", "__unittest_expecting_failure__")
    return any(getattr(holder, mark, False) for holder in holders for mark in marks)


def describe(test: Any) -> Found:
    kind, method = type(test), test._testMethodName
    function = getattr(test, method, None)
    # A doctest or a plain function has a class of the library's, and only its id names it.
    name = test.id() if kind.__module__ in ("doctest", "unittest.case") else None
    name = name or f"{kind.__name__}.{method}"
    return Found(name, None, function, test, is_off(test, function))


class Result(unittest.TestResult):
    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report, self.has_passed = report, False

    def addSuccess(self, test: Any) -> None:
        self.has_passed = True

    def addError(self, test: Any, err: Any) -> None:
        self.report.fail(err[1])

    addFailure = addExpectedFailure = addError

    def addSkip(self, test: Any, reason: str) -> None:
        self.report.fail(sys.exc_info()[1] or unittest.SkipTest(reason))

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err and not self.report.failure:
            self.report.fail(err[1])
            self.report.name_part(subtest._subDescription())


def load(file: str) -> ModuleType:
    name = file[: -len(".py")]
    # A dot in a name would be taken for a folder's end.
    if "." in name:
        raise ImportError(f"Python cannot import {file}: use no dot in its name or its folders'")
    return importlib.import_module(name.replace("/", "."))


def run(file: str, report: Report, choose: Callable[[list[Found]], Found]) -> bool:
    loader = unittest.TestLoader()
    suite = loader.loadTestsFromModule(load(file))
    # The loader puts a test that raises the exception in the place of a `load_tests` that failed.
    for test in flatten(suite) if loader.errors else []:
        report.abort(getattr(test, "_exception"))
    test, result = choose([describe(test) for test in flatten(suite)]).item, Result(report)
    report.start_test()
    unittest.TestSuite([test]).run(result)
    return result.has_passed
