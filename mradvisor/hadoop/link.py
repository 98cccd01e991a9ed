"""Writes and removes `hadoop` and `yarn` scripts that send existing commands through mradvisor."""

import shlex
import sys
from pathlib import Path

from mradvisor.hadoop import locate
from mradvisor.model.errors import AdvisorError

COMMANDS = "hadoop", "yarn"
# A script and not a symbolic link: it still reaches Hadoop when our Python is broken, and only `jar` starts Python.
SCRIPT = """#!/bin/sh
{mark}; `mradvisor unlink` removes it.
real={real}
python={python}
case " $* " in
  *" jar "*)
    if [ "${{MRADVISOR_DISABLE:-0}}" = 0 ]; then
      "$python" -P -c 'import mradvisor.__main__' </dev/null >/dev/null 2>&1 &&
        MRADVISOR_LINKED=$real exec "$python" -P -m mradvisor "$@"
      echo "mradvisor: not tuned: $python cannot load mradvisor; install it again" >&2
    fi ;;
esac
exec "$real" "$@"
"""


def link(folder: Path) -> list[Path]:
    """`yarn` is linked only where Hadoop has one. Nothing is written if anything is in the way."""
    hadoop = locate.find()
    reals = {"hadoop": hadoop} | ({"yarn": yarn} if (yarn := _yarn(hadoop)) else {})
    for name in reals:
        file = folder / name
        if file.is_symlink() or (file.exists() and not (file.is_file() and locate.is_our_link(file))):
            raise AdvisorError(f"{file} exists and is not ours; choose an empty folder, and put it first on PATH")
    folder.mkdir(parents=True, exist_ok=True)
    for name, real in reals.items():
        text = SCRIPT.format(
            mark=locate.LINK_MARK.decode(), real=shlex.quote(str(real)), python=shlex.quote(sys.executable)
        )
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
    return [folder / name for name in reals]


def _yarn(hadoop: Path) -> Path | None:
    return next(
        (file for file in (hadoop.with_name("yarn"), hadoop.resolve().with_name("yarn")) if locate.usable(file)), None
    )


def unlink(folder: Path) -> list[Path]:
    ours = [file for name in COMMANDS if (file := folder / name).is_file() and locate.is_our_link(file)]
    if not ours:
        raise AdvisorError(f"{folder} holds no script of `mradvisor link`; name the folder that you gave it")
    for file in ours:
        file.unlink()
    return ours
