"""Run as: interactor.py INPUT ANSWER FEEDBACK_DIR/"""

import sys
from pathlib import Path
from typing import NoReturn


def reject(message: str) -> NoReturn:
    Path(sys.argv[3], "teammessage.txt").write_text(message)
    sys.exit(43)


n, secret = map(int, Path(sys.argv[1]).read_text().split())
print(n, flush=True)
for _ in range(10):
    try:
        guess = int(sys.stdin.buffer.readline())
    except ValueError:
        reject("expected a guess")
    if guess == secret:
        print("right", flush=True)
        sys.exit(42)
    print("higher" if guess < secret else "lower", flush=True)
reject("10 guesses were not enough")
