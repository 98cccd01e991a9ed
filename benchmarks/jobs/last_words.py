"""Another streaming mapper: each line's last word, in capitals, and its length."""

import sys

sys.stdout.writelines(f"{line.split()[-1].upper()}\t{len(line)}\n" for line in sys.stdin if line.strip())
