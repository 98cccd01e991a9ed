"""A streaming reducer: the number of lines for each key."""

import itertools
import sys

for key, lines in itertools.groupby(sys.stdin, key=lambda line: line.split("\t")[0]):
    print(key, sum(1 for _ in lines), sep="\t")
