"""A streaming mapper: each line's first word."""

import sys

for line in sys.stdin:
    print(line.split(" ", 1)[0].strip(), 1, sep="\t")
