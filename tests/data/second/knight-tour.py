"""Knight's moves by Floyd-Warshall, where the reference searches breadth first."""

import sys


def direct(a: str, b: str) -> int:
    if a == b:
        return 0
    one_jump = abs((ord(a[0]) - ord(b[0])) * (ord(a[1]) - ord(b[1]))) == 2
    return 1 if one_jump else 99


def main() -> None:
    squares = [file + rank for file in "abcdefgh" for rank in "12345678"]
    moves = [[direct(a, b) for b in squares] for a in squares]
    for via, onward in enumerate(moves):
        for row in moves:
            for goal in range(64):
                if row[via] + onward[goal] < row[goal]:
                    row[goal] = row[via] + onward[goal]
    number = {name: index for index, name in enumerate(squares)}
    for line in sys.stdin:
        first, second = line.split()
        print(moves[number[first]][number[second]])


main()
