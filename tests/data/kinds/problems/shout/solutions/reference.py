from pathlib import Path

Path("shout.out").write_text(Path("shout.in").read_text().upper())
