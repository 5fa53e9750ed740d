"""Decides which module an import gets, and loads the files of `tests/`.

A module of the student's may have the name of a library or of a helper of the tests. Then the
student's code gets its own and libraries never do. The tests get it only if the reference solution
has such a module too, as it has in a problem that is called `queue`.
"""

from __future__ import annotations

import _imp
import builtins
import marshal
import os
import sys
from importlib.machinery import (
    BuiltinImporter,
    FrozenImporter,
    ModuleSpec,
    PathFinder,
    SourceFileLoader,
)
from types import CodeType, ModuleType
from typing import Any, Sequence

from . import gaps, places, values
from .gaps import EQUAL, GAPS
from .report import Report


def is_built_in(name: str) -> bool:
    return bool(BuiltinImporter.find_spec(name) or FrozenImporter.find_spec(name))


def outside(name: str) -> ModuleSpec | None:
    """The module of this name that is no part of the code under test."""
    path = [it for it in sys.path if os.path.abspath(it) != places.TOP and not places.is_code(it)]
    spec = BuiltinImporter.find_spec(name) or FrozenImporter.find_spec(name)
    spec = spec or PathFinder.find_spec(name, path)
    # A mere folder of that name is no rival.
    return spec if spec and spec.origin else None


def names_in_code(folders: bool = False) -> set[str]:
    """The top-level modules of the code. With `folders`, a package needs no `__init__.py`."""
    names = set()
    for root in filter(os.path.isdir, places.ROOTS):
        for entry in os.listdir(root):
            path = os.path.join(root, entry)
            below = (name for *_, files in os.walk(path) for name in files) if folders else ()
            is_package = os.path.isfile(f"{path}/__init__.py")
            if entry.endswith(".py") or is_package or any(it.endswith(".py") for it in below):
                names.add(entry.partition(".")[0])
    return {name for name in names if name.isidentifier()} - {"tests", "__main__"}


def take_modules(name: str) -> dict[str, ModuleType]:
    names = [it for it in sys.modules if it.partition(".")[0] == name]
    return {it: sys.modules.pop(it) for it in names}


class Importer:
    def __init__(self, report: Report, compiled: str, for_pytest: bool) -> None:
        self.report, self.compiled, self.for_pytest = report, compiled, for_pytest
        self.depth = 0
        self.plain_import = builtins.__import__
        # For each name that two modules have, whether `sys.modules` now holds the student's.
        self.shows_code: dict[str, bool] = {}
        # The modules of each such name that it does not hold.
        self.set_aside: dict[str, dict[str, ModuleType]] = {}
        # The names under which the tests get the code, and not a library.
        self.tested: list[str] = []

    def install(self, file: str) -> None:
        sys.path[:0] = places.folders_above(file)
        sys.path.extend(places.ROOTS)
        for name in names_in_code().union(places.expected):
            if rival := outside(name):
                self.shows_code[name] = False
                is_helper = places.is_test(rival.origin) and not rival.submodule_search_locations
                if name in places.expected and not is_helper:
                    self.tested.append(name)
                    self.show(name, True)
        if self.shows_code:
            builtins.__import__ = self.import_for  # type: ignore[assignment,unused-ignore]
        sys.meta_path.insert(0, self)

    def show(self, name: str, code: bool) -> None:
        if self.shows_code[name] != code:
            shown = take_modules(name)
            sys.modules.update(self.set_aside.get(name, {}))
            self.set_aside[name], self.shows_code[name] = shown, code

    def import_for(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        first = name.partition(".")[0]
        if level or first not in self.shows_code:
            return self.plain_import(name, globals, locals, fromlist, level)
        file = sys._getframe(1).f_code.co_filename
        if first in self.tested:
            # A mock finds its target with a call, and a library's own imports are statements.
            code = globals is None or places.name_of(file) is not None
        else:
            code = places.is_code(file) and not is_built_in(first)
        before = self.shows_code[first]
        self.show(first, code)
        try:
            return self.plain_import(name, globals, locals, fromlist, level)
        finally:
            self.show(first, before)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == "tests":
            spec = PathFinder.find_spec(name, [places.TOP])
            if spec and places.is_code(spec.origin):
                spec = ModuleSpec(name, None, is_package=True)
                spec.submodule_search_locations = [places.TESTS]
        elif self.shows_code.get(name):
            spec = PathFinder.find_spec(name, places.ROOTS)
            if spec is None:
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        elif name in self.shows_code:
            spec = outside(name)
        else:
            spec = None if is_built_in(name) else PathFinder.find_spec(name, path)
            if not (spec and places.name_of(spec.origin)):
                return None
        if spec and places.is_code(spec.origin):
            self.report.end_startup()
        elif spec and spec.origin and places.is_test(spec.origin) and spec.origin.endswith(".py"):
            spec.loader = TestLoader(name, spec.origin, self)
        return spec


class TestLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, importer: Importer) -> None:
        super().__init__(name, path)
        self.importer = importer

    def code(self) -> CodeType:
        stored = os.path.join(self.importer.compiled, f"{places.name_of(self.path)}c")
        if not os.path.isfile(stored):
            from .rewrite import compile_tests

            return compile_tests(self.get_data(self.path), self.path, self.importer.for_pytest)
        code: CodeType = marshal.loads(self.get_data(stored))
        _imp._fix_co_filename(code, self.path)  # type: ignore[attr-defined,unused-ignore]
        return code

    def exec_module(self, module: ModuleType) -> None:
        importer, names = self.importer, vars(module)
        names.update({GAPS: gaps.Gaps(names), EQUAL: values.equal})
        importer.depth += 1
        try:
            code = self.code()
            if any(name.partition(".")[0] == "hypothesis" for name in code.co_names):
                steady_hypothesis()
            exec(code, names)
        except BaseException as error:
            if importer.depth > 1 or importer.report.has_started:
                raise
            importer.report.abort(error)
        finally:
            importer.depth -= 1


def steady_hypothesis() -> None:
    """Has hypothesis try the same examples in every run, however busy the machine is."""
    hypothesis = __import__("hypothesis") if outside("hypothesis") else None
    if hypothesis and not hypothesis.settings.default.derandomize:
        hypothesis.settings.register_profile(
            "judge",
            derandomize=True,
            database=None,
            deadline=None,
            report_multiple_bugs=False,
            suppress_health_check=[hypothesis.HealthCheck.too_slow],
        )
        hypothesis.settings.load_profile("judge")
