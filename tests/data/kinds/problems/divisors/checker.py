"""Run as: checker.py INPUT ANSWER FEEDBACK_DIR/ < OUTPUT"""

import sys
from pathlib import Path

wanted = set(Path(sys.argv[2]).read_bytes().split())
given = set(sys.stdin.buffer.read().split())
if not given or not given <= wanted:
    Path(sys.argv[3], "teammessage.txt").write_text("print divisors, and nothing else")
    sys.exit(43)
Path(sys.argv[3], "score_multiplier.txt").write_text(str(len(given) / len(wanted)))
sys.exit(42)
