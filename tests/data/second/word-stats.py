"""Word statistics by a regular expression, where the reference cuts the text into runs."""

import re
import sys


def main() -> None:
    word, replacement = sys.stdin.readline().split()
    text, count = re.subn(f"(?<![A-Za-z]){word}(?![A-Za-z])", replacement, sys.stdin.read())
    print(count)
    print(text, end="")


main()
