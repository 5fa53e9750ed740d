"""Compares two folders of results, times and memory aside: compare.py ONE OTHER."""

import difflib
import re
import sys
from pathlib import Path

IN_JSON = re.compile(r'"(cpu_ms|wall_ms|memory_kib|cached)": ?[\w.+-]+')
IN_WORDS = re.compile(r"(&lt;|<)?\b\d+(\.\d+)? (ms|s|KiB|MiB|GiB)\b")


def lines(file: Path) -> list[str]:
    text = file.read_text(encoding="utf-8")
    if file.suffix != ".csv":
        text = IN_WORDS.sub("FIGURE", IN_JSON.sub(r'"\1"', text))
    # A figure's width moves the columns after it.
    return [" ".join(line.split()) for line in text.splitlines()]


def names(folder: Path) -> set[Path]:
    return {file.relative_to(folder) for file in folder.rglob("[!.]*") if file.is_file()}


def main(one: Path, other: Path) -> None:
    if not names(one) or names(one) != names(other):
        sys.exit(f"the folders hold different files, or none: {names(one) ^ names(other)}")
    differences = [
        line[:200]
        for name in sorted(names(one))
        for line in difflib.unified_diff(
            lines(one / name), lines(other / name), str(one / name), str(other / name), lineterm=""
        )
    ]
    if differences:
        sys.exit("\n".join(differences))
    print(f"All {len(names(one))} files are the same, times and memory aside.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
