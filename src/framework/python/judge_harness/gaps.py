"""What the student's code lacks, and the names that a test file cannot bind for want of it.

Such a name stays unbound, so there is no stand-in that a test could take for the real thing.
Reading it decides the test, whatever then catches the exception.
"""

from __future__ import annotations

import builtins
import re
import sys
from typing import Any, NoReturn

from . import places

# The names under which a test file has its `Gaps`, and the function that notes what it compares.
GAPS, EQUAL = "__judge_gaps__", "__judge_equal__"
NO_NAME = re.compile(r"cannot import name '(\w+)' from '([\w.]+)'")
NO_ATTRIBUTE = re.compile(
    r"<?(?:module |type object |class )?'([\w.]+)'.*"
    r"(?:has no|does not have the) attribute '(\w+)'"
)

# Why each test, fixture or other name could not be defined, in any file.
causes: dict[str, BaseException] = {}
# The causes of those that the test has needed.
needed: list[BaseException] = []
# The reference must lack nothing.
is_strict = False


class Lack(BaseException):
    """Ends a test that needs what could not be defined."""


class Hole:
    """A parameter that could not be had. A test that has one is never started."""

    def __init__(self, name: str, cause: BaseException) -> None:
        self.__name__, self.cause = name, cause

    def __repr__(self) -> str:
        return self.__name__


class Gaps(dict):  # type: ignore[type-arg]  # Python 3.8 has no `dict[...]`.
    """The unbound names of one test file, with their causes. The rewritten file calls these."""

    def __init__(self, names: dict[str, Any]) -> None:
        super().__init__()
        self.names = names

    def excuse(self, names: tuple[str, ...], is_import: bool) -> bool:
        """Whether the file can go on without the statement that has just failed to bind `names`."""
        error = sys.exc_info()[1]
        if isinstance(error, Lack):
            error = needed.pop()
        elif not isinstance(error, Exception) or (is_import and not is_absent(error)):
            return False
        if is_strict:
            raise error
        if isinstance(error, ImportError) and places.is_test(error.path):
            # A helper could not bind the name either, and knows why.
            found = NO_NAME.match(str(error))
            error = causes.get(found[1], error) if found else error
        for name in names:
            self.names.pop(name, None)
            self[name] = causes[name] = error
        return True

    def expect(self, names: tuple[str, ...]) -> None:
        """Notes which of the names that only `import *` can bind are still unbound."""
        for name in names:
            if name in self.names or hasattr(builtins, name):
                self.pop(name, None)
            elif not is_strict:
                self[name] = causes.get(name) or Lack(f"your code does not define `{name}`")

    def read(self, name: str) -> Any:
        for scope in (sys._getframe(1).f_locals, self.names):
            if name in scope:
                return scope[name]
        need(self[name])

    def parameter(self, name: str, *attributes: str) -> Any:
        """The value of a dotted name among a test's parameters, or else a hole."""
        scopes = (sys._getframe(1).f_locals, self.names)
        scope = next((it for it in scopes if name in it), vars(builtins))
        if name in self and scope is vars(builtins):
            return Hole(name, self[name])
        if name not in scope:
            raise NameError(f"name {name!r} is not defined")
        value = scope[name]
        try:
            for attribute in attributes:
                value = getattr(value, attribute)
        except AttributeError as error:
            if is_strict:
                raise
            return Hole(attributes[-1], error)
        return value


def need(cause: BaseException) -> NoReturn:
    needed.append(cause)
    raise Lack(str(cause))


def holes(value: object) -> list[Hole]:
    if type(value) in (list, tuple) and isinstance(value, (list, tuple)):
        return [hole for item in value for hole in holes(item)]
    return [value] if type(value) is Hole else []


def is_absent(error: BaseException) -> bool:
    """Whether an import in a test file found nothing, rather than ran code that failed."""
    return isinstance(error, ImportError) and len(places.own_calls(error)) == 1


def lacking(error: BaseException) -> str | None:
    """What to say if a test got this exception by using what the student has not defined."""
    if isinstance(error, Lack):
        return str(error)
    if places.is_from_student(error):
        return None
    if isinstance(error, ModuleNotFoundError):
        # Any other is a library, which judge finds missing by the exception's own words.
        is_expected = str(error.name).partition(".")[0] in places.expected
        return f"your code has no module `{error.name}`" if is_expected else None
    if isinstance(error, ImportError) and (found := NO_NAME.match(str(error))):
        return f"your code does not define `{found[1]}`" if places.name_of(error.path) else None
    if isinstance(error, AttributeError) and (found := NO_ATTRIBUTE.match(str(error))):
        owner, name = found.groups()
        for module in list(sys.modules.values()):
            names = getattr(module, "__dict__", {})
            if not places.is_students(names.get("__file__")):
                continue
            if names.get("__name__") == owner:
                return f"your code does not define `{name}`"
            kind = names.get(owner.rpartition(".")[2])
            if isinstance(kind, type) and kind.__module__ == names.get("__name__"):
                return f"your class `{kind.__name__}` does not define `{name}`"
    return None


def watch(expectation: Any) -> None:
    """Keeps `raises(Exception)` and its like from taking a missing name for what they expect."""
    leave = expectation.__exit__

    def checked(self: Any, kind: Any, error: BaseException | None, trace: Any) -> Any:
        fields = ("expected", "expected_exception", "expected_exceptions")
        expected: Any = next((getattr(self, it) for it in fields if hasattr(self, it)), ())
        expected = expected if isinstance(expected, tuple) else (expected,)
        is_broad = Exception in expected or BaseException in expected
        if error is not None and is_broad and not isinstance(error, Lack) and lacking(error):
            need(error)
        return leave(self, kind, error, trace)

    expectation.__exit__ = checked
