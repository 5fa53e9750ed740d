"""Knight's moves by Floyd-Warshall, where the reference searches breadth first."""

import sys


def one_jump(a: str, b: str) -> bool:
    return abs((ord(a[0]) - ord(b[0])) * (ord(a[1]) - ord(b[1]))) == 2


def main() -> None:
    squares = [file + rank for file in "abcdefgh" for rank in "12345678"]
    moves = {a: {b: 1 if one_jump(a, b) else 99 for b in squares} for a in squares}
    for a in squares:
        moves[a][a] = 0
    for via in squares:
        for a in squares:
            for b in squares:
                moves[a][b] = min(moves[a][b], moves[a][via] + moves[via][b])
    for line in sys.stdin:
        start, goal = line.split()
        print(moves[start][goal])


main()
