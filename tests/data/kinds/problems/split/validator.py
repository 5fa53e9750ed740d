import re
import sys

text = sys.stdin.buffer.read()
if not re.fullmatch(rb"[1-9][0-9]*\n", text) or not 2 <= int(text) <= 1000:
    sys.exit("expected one line with n from 2 to 1000")
