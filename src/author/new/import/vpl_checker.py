"""Judges an output by the rules of Moodle's VPL.

An expected output of only numbers must equal the numbers in the output, or the last of them if it
begins with `*`. Any other must be the output's last words, whatever their case and punctuation.

A case's `checker_args` may begin with `--exact`, for just that text, or with `--ending`. Each further
one is another right answer, written as VPL writes an `Output`, or as `[exit N]` for an exit code.
"""

from __future__ import annotations

import os
import re
import sys
from decimal import Decimal
from itertools import zip_longest

NUMBER = re.compile(rb"[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d*)?)?|[+-]\.")
EXIT = re.compile(rb"\[exit \d+\]\n?\Z")
# This is the relative error that a decimal number may have, or the absolute one for 0.
TOLERANCE = 1e-4
# Python lacks these classes of POSIX patterns.
CLASSES = {
    b"alpha": rb"a-zA-Z",
    b"digit": rb"0-9",
    b"alnum": rb"a-zA-Z0-9",
    b"upper": rb"A-Z",
    b"lower": rb"a-z",
    b"space": rb"\s",
    b"blank": rb" \t",
    b"punct": rb"!-/:-@\[-`{-~",
    b"print": rb" -~",
    b"xdigit": rb"0-9a-fA-F",
}


def integer(token: bytes) -> int:
    """VPL reads an integer beyond 64 bits as the nearest one that fits."""
    return int(max(Decimal(-(2**63)), min(Decimal(token.decode()), Decimal(2**63 - 1))))


def numbers(text: bytes) -> list[int | float]:
    found: list[int | float] = []
    for token in re.findall(rb"[\d+.-][\d+.eE-]*", text):
        # VPL reads an unfinished number, such as a lone dash, as 0.
        if re.fullmatch(rb"[+-]?\d*", token):
            found.append(integer(token) if token[-1:].isdigit() else 0)
        elif NUMBER.fullmatch(token):
            found.append(float(token) if re.search(rb"\d\.?\Z", token) else 0.0)
    return found


def is_near(wanted: float, got: float) -> bool:
    if isinstance(wanted, int):
        return isinstance(got, int) and got == wanted
    return wanted == got or abs(wanted - got) < TOLERANCE * (abs(wanted) or 1)


def words(text: bytes) -> list[bytes]:
    return re.findall(rb"[a-z0-9\x80-\xff]+", text.lower())


def shown(items: list[bytes] | list[int | float]) -> str:
    texts = [it.decode(errors="replace") if isinstance(it, bytes) else str(it) for it in items]
    return f"`{' '.join(texts[:12])}{' …' if len(texts) > 12 else ''}`" if texts else "nothing"


def numbers_fault(expected: bytes, output: bytes) -> str | None:
    wanted, got = numbers(expected), numbers(output)
    if expected.lstrip().startswith(b"*"):
        got = got[max(len(got) - len(wanted), 0) :]
    same = next((i for i, (a, b) in enumerate(zip(wanted, got)) if not is_near(a, b)), None)
    if same is None and len(wanted) == len(got):
        return None
    start = max((min(len(wanted), len(got)) if same is None else same) - 3, 0)
    return f"your numbers are {shown(got[start:])}, expected {shown(wanted[start:])}"


def words_fault(expected: bytes, output: bytes) -> str | None:
    wanted, got = words(expected), words(output)
    pairs = zip(reversed(wanted), reversed(got))
    same = next((i for i, (a, b) in enumerate(pairs) if a != b), min(len(wanted), len(got)))
    if same == len(wanted):
        return None
    ours, theirs = (it[: len(it) - same][-6:] for it in (wanted, got))
    place = f"before {shown(wanted[-same:][:3])}" if same else "at the end"
    return f"{place}, you print {shown(theirs)}, expected {shown(ours)}"


def text_fault(expected: bytes, output: bytes, is_ending: bool) -> str | None:
    if expected and not expected.endswith(b"\n") and output.endswith(b"\n"):
        output = output[:-1]
    if is_ending:
        return None if output.endswith(expected) else "your output does not end with the expected text"
    if output == expected:
        return None
    pairs = zip_longest(expected.split(b"\n"), output.split(b"\n"))
    line = next(i for i, (a, b) in enumerate(pairs) if a != b)
    got, wanted = (shown(it.split(b"\n")[line : line + 1]) for it in (output, expected))
    return f"line {line + 1}: you print {got}, expected exactly {wanted}"


def plain_fault(expected: bytes, output: bytes) -> str | None:
    is_numeric = all(NUMBER.fullmatch(word) for word in expected.replace(b"*", b" ").split())
    return (numbers_fault if is_numeric else words_fault)(expected, output)


def accepts(written: bytes, output: bytes) -> bool:
    """Whether `output` meets an `Output` as VPL writes it."""
    if quoted := re.fullmatch(rb'(?s)(\*?)"(.*)"', written):
        return text_fault(quoted[2], output, bool(quoted[1])) is None
    if pattern := re.fullmatch(rb"(?s)/(.+)/([im ]*)", written):
        flags = re.MULTILINE if b"m" in pattern[2] else re.DOTALL
        plain = re.sub(rb"\[:(\w+):\]", lambda name: CLASSES[name[1]], pattern[1])
        return bool(re.search(plain, output, flags | (re.IGNORECASE * (b"i" in pattern[2]))))
    return plain_fault(written, output) is None


def fault(expected: bytes, output: bytes, args: list[bytes]) -> str | None:
    kind = args.pop(0) if args[:1] in ([b"--exact"], [b"--ending"]) else None
    codes = [it.strip() for it in [expected, *args] if EXIT.fullmatch(it)]
    if codes and (ended := EXIT.search(output)):
        output = output[: ended.start()]
        if ended[0].strip() in codes:
            return None
    if any(accepts(other, output) for other in args if other not in codes):
        return None
    if expected.strip() in codes:
        return f"expected {expected.strip().decode()}"
    if kind:
        return text_fault(expected, output, kind == b"--ending")
    return plain_fault(expected, output)


def main() -> None:
    with open(sys.argv[2], "rb") as file:
        expected = file.read()
    output = sys.stdin.buffer.read()
    output = output.replace(b"\r", b"" if b"\n" in output else b"\n")
    message = fault(expected, output, [os.fsencode(arg) for arg in sys.argv[4:]])
    if message is not None:
        with open(os.path.join(sys.argv[3], "teammessage.txt"), "w", encoding="utf-8") as file:
            file.write(message)
    sys.exit(42 if message is None else 43)


if __name__ == "__main__":
    main()
