"""Stones by meeting in the middle, where the reference backtracks."""

import sys
from itertools import product

Row = tuple[int, ...]
Half = tuple[Row, ...]


def halves(given: list[Row]) -> dict[Row, list[Half]]:
    """Every way to fill three rows, by the number of stones that it puts in each column."""
    full = [row for row in product((0, 1), repeat=6) if sum(row) == 3]
    choices = [[row for row in full if all(a >= b for a, b in zip(row, old))] for old in given]
    found: dict[Row, list[Half]] = {}
    for half in product(*choices):
        found.setdefault(tuple(map(sum, zip(*half))), []).append(half)
    return found


def main() -> None:
    given = [tuple(map(int, line.split())) for line in sys.stdin]
    bottoms = halves(given[3:])
    count = 0
    for columns, tops in halves(given[:3]).items():
        for top, bottom in product(tops, bottoms.get(tuple(3 - n for n in columns), [])):
            print("".join("%d%d%d%d%d%d\n" % row for row in top + bottom))
            count += 1
    print(count)


main()
