"""Stands in for gradescope-utils, so that tests which import it run alike on every machine."""

from __future__ import annotations

import functools
import os
import sys
from types import ModuleType
from typing import Any, Callable

from . import places

Decorator = Callable[[Any], Any]

# What a test with partial credit last gave itself, and out of how much.
score: list[tuple[float, float]] = []


def marking(**marks: object) -> Decorator:
    def mark(test: Any) -> Any:
        for name, value in marks.items():
            setattr(test, f"__{name}__", value)
        return test

    return mark


def giving(name: str, callback: Callable[[Any], object]) -> Decorator:
    """Passes a test `callback` as its argument `name`."""

    def wrap(test: Any) -> Any:
        @functools.wraps(test)
        def call(*args: Any, **named: Any) -> Any:
            return test(*args, **{**named, name: callback})

        return call

    return wrap


def partial_credit(weight: float) -> Decorator:
    def set_score(earned: float) -> None:
        score[:] = [(float(earned), weight)]

    return lambda test: marking(weight=weight)(giving("set_score", set_score)(test))


def credit() -> float | None:
    """The share of its points that the test has given, if that is not all."""
    for earned, weight in score:
        if not earned >= weight - 1e-9:
            return earned / weight if earned > 0 else 0.0
    return None


def check_submitted_files(paths: list[str], base: str = places.TOP) -> list[str]:
    base = base.replace("/autograder/submission", places.TOP)
    return [path for path in paths if not os.path.isfile(os.path.join(base, path))]


def install() -> None:
    decorators: dict[str, Any] = {
        "weight": lambda val: marking(weight=val),
        "number": lambda val: marking(number=str(val)),
        "visibility": lambda val: marking(visibility=val),
        "hide_errors": lambda val="Test failed": marking(hide_errors=val),
        "tags": lambda *tags: marking(tags=tags),
        "leaderboard": lambda *_, **__: giving("set_leaderboard_value", lambda _: None),
        "partial_credit": partial_credit,
    }
    utils = "gradescope_utils.autograder_utils"
    modules: dict[str, dict[str, Any]] = {
        "gradescope_utils": {"__path__": []},
        utils: {"__path__": []},
        f"{utils}.decorators": decorators,
        f"{utils}.files": {
            "check_submitted_files": check_submitted_files,
            "SUBMISSION_BASE": places.TOP,
        },
        # A test file may import the runner for its own `__main__`, which never runs here.
        f"{utils}.json_test_runner": {"JSONTestRunner": None},
    }
    for name, content in modules.items():
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(content)
        parent, _, own = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], own, module)
