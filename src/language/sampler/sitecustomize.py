"""Samples the stack of the Python that imports it at its start. mod.rs describes the report."""

from __future__ import annotations

import ast
import atexit
import faulthandler
import io
import os
import pickle
import signal
import sys
import time
from types import FrameType, FunctionType, ModuleType
from typing import Any, NoReturn

# So many ticks in a row with a read at the end of the input are no accident.
MANY_READS = 10
# One search for a state that repeats may take this many seconds.
SEARCH_TIME = 0.02
LOOPS = (ast.While, ast.For, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# The functions of these modules and the methods of these types have no state that is out of sight.
PURE_MODULES = ("builtins", "math", "_heapq", "_bisect")
PURE_TYPES = ("int", "float", "str", "bytes", "list", "tuple", "dict", "set", "deque", "defaultdict")
LIBRARIES = os.path.dirname(os.__file__)


class Input(io.FileIO):
    """Stdin, which notes each read that finds it at its end."""

    was_read_at_end = False

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer) or 0
        self.was_read_at_end |= not count
        return count

    def readall(self) -> bytes:
        content = super().readall()
        self.was_read_at_end |= not content
        return content


class State(pickle.Pickler):
    """Writes out values, with all that a function, a class or a module of the student's holds."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.seen: set[int] = set()

    def persistent_id(self, thing: Any) -> Any:
        if not isinstance(thing, (ModuleType, io.IOBase)) and not callable(thing):
            return None
        if hasattr(thing, "__self__") and not isinstance(thing, type):
            return thing.__name__, thing.__self__
        home = thing if isinstance(thing, ModuleType) else None
        home = home or sys.modules.get(getattr(thing, "__module__", ""))
        if id(thing) in self.seen or not is_own(getattr(home, "__file__", None) or LIBRARIES):
            return id(thing)
        self.seen.add(id(thing))
        held = [variables(getattr(thing, "__dict__", {}))]
        if isinstance(thing, FunctionType):
            held += [thing.__defaults__, [cell.cell_contents for cell in thing.__closure__ or ()]]
        return id(thing), held


def is_own(file: str) -> bool:
    return not file.startswith((LIBRARIES, "<", __file__)) and "-packages" not in file


def variables(scope: Any) -> Any:
    return [it for it in scope.items() if not it[0].startswith("__")]


class Search:
    """Follows the program, to see a `while` come round to the very same state.

    A `for` keeps its place out of sight, so only lines that lie directly in a `while` count.
    """

    def __init__(self) -> None:
        self.loops: dict[str, list[Any]] = {}
        self.states: dict[tuple[FrameType, Any], set[tuple[int, int]]] = {}
        self.end = 0.0

    def start(self, frame: FrameType | None) -> None:
        self.states.clear()
        self.end = time.process_time() + SEARCH_TIME
        while frame:
            frame.f_trace = self.on_line if is_own(frame.f_code.co_filename) else None
            frame = frame.f_back
        sys.settrace(lambda *_: None)
        sys.setprofile(self.on_call)

    def on_call(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call" and frame.f_code.co_filename != __file__:
            owner = getattr(function, "__self__", None)
            is_pure = function.__module__ in PURE_MODULES or type(owner).__name__ in PURE_TYPES
            if not is_pure or function.__name__ in ("input", "next"):
                self.states.clear()
        if time.process_time() > self.end:
            self.stop()

    def on_line(self, frame: FrameType, event: str, _: Any) -> Any:
        try:
            if event == "line":
                self.compare(frame)
        except Exception:  # noqa: BLE001 - A value that cannot be written out proves nothing.
            self.end = 0
        if time.process_time() > self.end:
            self.stop()
        return self.on_line

    def stop(self) -> None:
        sys.settrace(None)
        sys.setprofile(None)
        self.states.clear()

    def compare(self, frame: FrameType) -> None:
        file, line = frame.f_code.co_filename, frame.f_lineno
        if file not in self.loops:
            with open(file, "rb") as source:
                nodes = ast.walk(ast.parse(source.read()))
            self.loops[file] = [it for it in nodes if isinstance(it, LOOPS)]
        around = [it for it in self.loops[file] if it.lineno <= line <= it.end_lineno]
        for left in [it for it in self.states if it[0] is frame and it[1] not in around]:
            del self.states[left]
        if not around or not isinstance(around[-1], ast.While):
            return
        written = io.BytesIO()
        State(written).dump([variables(frame.f_locals), variables(frame.f_globals)])
        state = (frame.f_lasti, hash(written.getvalue()))
        earlier = self.states.setdefault((frame, around[-1]), set())
        if state in earlier:
            sampler.stop(f"@repeats\n@loop {file}:{around[-1].lineno}")
        earlier.add(state)


class Sampler:
    """faulthandler takes the samples, since Python's own handlers wait for a call to return."""

    def __init__(self) -> None:
        self.report = os.dup(2)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        os.write(self.report, os.fsencode(f"@samples\n@root {os.path.realpath(os.environ['HOME'])}\n"))
        self.input = Input(0, closefd=False)
        sys.stdin = io.TextIOWrapper(io.BufferedReader(self.input), "utf-8", "surrogateescape", "\n")
        self.ticks_with_reads = 0
        self.search = Search()
        self.next_search = time.process_time() + SEARCH_TIME
        signal.signal(signal.SIGPROF, self.on_tick)
        faulthandler.register(signal.SIGPROF, self.report, all_threads=False, chain=True)
        signal.setitimer(signal.ITIMER_PROF, 0.004, 0.004)

    def on_tick(self, _: int, frame: FrameType | None) -> None:
        now = time.process_time()
        self.ticks_with_reads = self.ticks_with_reads + 1 if self.input.was_read_at_end else 0
        self.input.was_read_at_end = False
        if self.ticks_with_reads >= MANY_READS:
            self.stop("@reads-past-end")
        # The ticks grow longer, so that the last samples always cover a good part of the run.
        signal.setitimer(signal.ITIMER_PROF, 0.002 + now / 32, 0.002 + now / 32)
        is_alone = len(sys._current_frames()) == 1
        if now > self.next_search and is_alone and not self.ticks_with_reads:
            self.next_search = 2 * now + SEARCH_TIME
            self.search.start(frame)

    def stop(self, facts: str) -> NoReturn:
        signal.setitimer(signal.ITIMER_PROF, 0)
        os.write(self.report, os.fsencode(f"@stopped\n{facts}\n"))
        os._exit(1)


sampler = Sampler()
# A tick must not end a Python that has already put its handlers away.
atexit.register(signal.setitimer, signal.ITIMER_PROF, 0)
