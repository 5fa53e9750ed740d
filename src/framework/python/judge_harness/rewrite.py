"""Compiles a file of `tests/` so that it loads although the student's code lacks some names."""

from __future__ import annotations

import ast
import re
import symtable
from types import CodeType
from typing import Any

from .gaps import EQUAL, GAPS

# A framework looks for these by itself, so without one a test might check less.
IMPLICIT = re.compile(r"(?i)(set_?up|tear_?down)_?(module|function)?|pytest\w*|load_tests|__\w+")
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def compile_tests(source: bytes, path: str, for_pytest: bool) -> CodeType:
    tree = ast.parse(source, path)
    if for_pytest:
        from _pytest.assertion.rewrite import rewrite_asserts

        rewrite_asserts(tree, source, path)
    is_starred = any(is_star(it) for it in tree.body)
    free = free_names(source, path) if is_starred else ()
    names = {name for it in tree.body for part in split(it) for name in bound(part)}
    Reads(names.union(free)).visit(tree)
    tree.body = [new for it in tree.body for part in split(it) for new in guard(part, free)]
    return compile(tree, path, "exec", dont_inherit=True, optimize=0)


def parsed(text: str, place: ast.AST) -> Any:
    """One statement, which is said to stand where `place` does."""
    statement = ast.parse(text).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement


def is_star(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*"


def free_names(source: bytes, path: str) -> tuple[str, ...]:
    """The global names that the file reads and never binds."""
    tables = [symtable.symtable(source, path, "exec")]  # type: ignore[arg-type,unused-ignore]
    read: set[str] = set()
    written: set[str] = set()
    for table in tables:
        tables.extend(table.get_children())
        for symbol in table.get_symbols():
            if table is tables[0] or symbol.is_global():
                is_bound = symbol.is_assigned() or symbol.is_imported()
                (written if is_bound else read).add(symbol.get_name())
    return tuple(sorted(name for name in read - written if not name.startswith("__")))


def split(statement: ast.stmt) -> list[ast.stmt]:
    """An import of several names as one import of each."""
    parts: list[ast.stmt] = [statement]
    if isinstance(statement, ast.ImportFrom):
        parts = [ast.ImportFrom(statement.module, [it], statement.level) for it in statement.names]
    elif isinstance(statement, ast.Import):
        parts = [ast.Import([it]) for it in statement.names]
    return [ast.copy_location(part, statement) for part in parts]


def bound(statement: ast.stmt) -> tuple[str, ...]:
    """The names that a statement binds, if that is all it is there for."""
    names: list[str] = []
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        alias = statement.names[0]
        if getattr(statement, "module", None) != "__future__" and not is_star(statement):
            names = [alias.asname or alias.name]
    elif isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
        if not any("autouse" in ast.dump(it) for it in statement.decorator_list):
            names = [statement.name]
    elif isinstance(statement, (ast.Assign, ast.AnnAssign)):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        parts = [part for it in targets for part in getattr(it, "elts", [it])]
        names = [getattr(part, "id", "") for part in parts]
    is_plain = all(name.isidentifier() and not IMPLICIT.fullmatch(name) for name in names)
    return tuple(names) if is_plain else ()


def guard(statement: ast.stmt, free: tuple[str, ...]) -> list[ast.stmt]:
    """A statement of the top level, such that its failure costs only the names that it binds."""
    if is_star(statement):
        return [statement, parsed(f"{GAPS}.expect({free!r})", statement)]
    if isinstance(statement, ast.ClassDef):
        statement.body = [
            excused(it, (f"{statement.name}.{it.name}",))
            if isinstance(it, FUNCTIONS) and it.name.startswith("test")
            else it
            for it in statement.body
        ]
    names = bound(statement)
    return [excused(statement, names) if names else statement]


def excused(statement: ast.stmt, names: tuple[str, ...]) -> ast.stmt:
    is_import = isinstance(statement, (ast.Import, ast.ImportFrom))
    text = f"try: pass\nexcept:\n if not {GAPS}.excuse({names!r}, {is_import}): raise"
    whole: ast.Try = parsed(text, statement)
    whole.body = [statement]
    return whole


class Reads(ast.NodeTransformer):
    """Has each read of a name that may be unbound ask first whether it is."""

    def __init__(self, names: set[str]) -> None:
        self.names = names

    def visit(self, node: ast.AST) -> Any:
        # A pattern takes no expression, and an annotation may be kept as text.
        if type(node).__name__.startswith("Match") and not isinstance(node, ast.stmt):
            return node
        kept = {it: getattr(node, it) for it in ("annotation", "returns") if hasattr(node, it)}
        vars(node).update(dict.fromkeys(kept))
        changed = super().visit(node)
        vars(node).update(kept)
        return changed

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id not in self.names or not isinstance(node.ctx, ast.Load):
            return node
        name = node.id
        return parsed(f"{GAPS}.read({name!r}) if {name!r} in {GAPS} else {name}", node).value

    def visit_Assert(self, node: ast.Assert) -> Any:
        """Only unittest gets here, since pytest has replaced its assertions."""
        self.generic_visit(node)
        test = node.test
        if isinstance(test, ast.Compare) and [type(it) for it in test.ops] == [ast.Eq]:
            call = parsed(f"{EQUAL}()", node).value
            call.args, node.test = [test.left, *test.comparators], call
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        # The parameters of a nested function may be closed over, which only a plain read does.
        for call in node.decorator_list if node.col_offset <= 4 else []:
            if isinstance(call, ast.Call):
                is_table = getattr(call.func, "attr", None) == "parametrize"
                tables = call.args[1:2] if is_table else []
                for table in tables + [it.value for it in call.keywords if it.arg == "params"]:
                    self.allow_holes(table)
        return self.generic_visit(node)

    def allow_holes(self, table: ast.expr) -> None:
        """Lets `[bubble_sort, merge_sort]` lose only the runs of the one that is missing."""
        if not isinstance(table, (ast.List, ast.Tuple)):
            return
        for at, item in enumerate(table.elts):
            self.allow_holes(item)
            first, attributes = item, []
            while isinstance(first, ast.Attribute):
                attributes.append(first.attr)
                first = first.value
            if isinstance(first, ast.Name) and first.id in self.names:
                path = (first.id, *attributes[::-1])
                table.elts[at] = parsed(f"{GAPS}.parameter{path!r}", item).value
