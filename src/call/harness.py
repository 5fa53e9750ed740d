"""Loads a student's file, evaluates a call in it, and records how that ended."""

from __future__ import annotations

import ast
import contextlib
import importlib.machinery
import importlib.util
import json
import os
import sys
import traceback
from collections.abc import Iterator
from types import TracebackType
from typing import Any

CALL = "<call>"
# The judge reads no deeper, and a value that holds itself must end somewhere.
MAX_DEPTH = 90


def literal(value: Any, depth: int = 0) -> str:
    """Spells a value by its built-in type's own methods, which a subclass cannot change."""
    kind = type(value)
    if value is None or kind is bool:
        return repr(value)
    if issubclass(kind, str):
        return json.dumps(value)
    plain: Any
    for plain in (int, float, bytes):
        if issubclass(kind, plain):
            return str(plain.__repr__(value))
    if depth < MAX_DEPTH:
        if kind.__module__ == "numpy" and hasattr(value, "tolist"):
            return literal(value.tolist(), depth + 1)
        if issubclass(kind, dict):
            pairs = ([literal(part, depth + 1) for part in pair] for pair in dict.items(value))
            return "{" + ",".join(map(":".join, pairs)) + "}"
        forms = {list: "[%s]", tuple: "(%s)", set: "new Set([%s])", frozenset: "new Set([%s])"}
        for plain, form in forms.items():
            if issubclass(kind, plain):
                return form % "".join(literal(it, depth + 1) + "," for it in plain.__iter__(value))
    return "<" + json.dumps(kind.__name__) + ">"


@contextlib.contextmanager
def without_streams() -> Iterator[None]:
    """Swaps the descriptors and not the objects, which the student's code may keep."""
    saved, nothing = [os.dup(0), os.dup(1)], os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1):
        os.dup2(nothing, stream)
    try:
        yield
    finally:
        sys.stdout.flush()
        for stream, own in enumerate(saved):
            os.dup2(own, stream)


def load(start: list[str]) -> dict[str, Any]:
    """Runs the file as an import would. What it prints meanwhile is no part of the call."""
    if start[0] == "-m":
        sys.path[0] = os.getcwd()
        spec = importlib.util.find_spec(start[1])
    else:
        sys.path[0] = os.path.dirname(os.path.abspath(start[0]))
        name = os.path.splitext(os.path.basename(start[0]))[0]
        source = importlib.machinery.SourceFileLoader(
            "main" if name == "__main__" else name, start[0]
        )
        spec = importlib.util.spec_from_loader(source.name, source)
    if spec is None or spec.loader is None:
        raise ImportError(start[-1])
    # A file of the student's, such as token.py, goes before a module that only this script needed.
    for name in os.listdir(sys.path[0]):
        if name.endswith(".py") and name != "__main__.py":
            sys.modules.pop(name[:-3], None)
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module
    # A beginner's file goes on to ask for input after it has defined everything.
    with without_streams(), contextlib.suppress(EOFError):
        spec.loader.exec_module(module)
    return vars(module)


def evaluate(call: str, names: dict[str, Any]) -> Any:
    """The value of the last statement."""
    tree = ast.parse(call.strip(), CALL)
    last = tree.body[-1]
    if isinstance(last, ast.Expr):
        tree.body.pop()
    exec(compile(tree, CALL, "exec"), names)  # noqa: S102 - The author wrote it to be run.
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), CALL, "eval"), names)
    return None


def own_frames(error: BaseException) -> TracebackType | None:
    """The traceback from where the student's code begins."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith((__file__, "<")):
        frames = frames.tb_next
    return frames


def main() -> int:
    *start, call, record = sys.argv[1:]
    record, sys.argv, names = os.path.abspath(record), start[-1:], None
    modules = dict(sys.modules)
    try:
        names = load(start)
        value = evaluate(call, names)
    except Exception as error:  # noqa: BLE001 - Any exception may be the expected one.
        sys.modules.update(modules)
        frames = own_frames(error)
        if isinstance(error, NameError) and not frames and names:
            ending, code = "undefined " + str(error).split("'")[1], 0
        else:
            traceback.print_exception(type(error), error, frames)
            classes = " ".join(kind.__name__ for kind in type(error).__mro__)
            ending, code = "raised " + classes if names else "", 1
    else:
        getattr(sys, "set_int_max_str_digits", int)(0)
        ending, code = "returned " + literal(value), 0
    with open(record, "w") as file:
        file.write(ending)
    return code


if __name__ == "__main__":
    sys.exit(main())
