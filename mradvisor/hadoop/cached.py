"""Keeps folders that can be made again, and notices when one has been damaged. Standard library only."""

import contextlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

SEAL = "seal"


def is_whole(folder: Path, state: Callable[[Path], str]) -> bool:
    """Say whether the folder is as it was made. `state` sums up all of it that matters."""
    try:
        return (folder / SEAL).read_bytes() == state(folder).encode()
    except OSError:
        return False


def kept(folder: Path, state: Callable[[Path], str], make: Callable[[Path], None]) -> Path:
    """Give the folder, after making it if it is not whole. It gets its name in one step, once it is finished."""
    if is_whole(folder, state):
        return folder
    make_folder(folder.parent)
    with tempfile.TemporaryDirectory(dir=folder.parent) as work:
        new = Path(work, "new")
        new.mkdir()
        make(new)
        (new / SEAL).write_text(state(new))
        if os.path.lexists(folder) and not is_whole(folder, state):
            remove(folder)
        try:
            new.rename(folder)
        except OSError:
            if not folder.is_dir():  # Losing the race to another process is as good as winning it.
                raise
    return folder


def make_folder(folder: Path) -> None:
    """Make a folder of the cache, in the place of any file or dead link that has its name."""
    if os.path.lexists(folder) and not folder.is_dir():
        remove(folder)
    folder.mkdir(parents=True, exist_ok=True)


def remove(path: Path) -> None:
    """Remove a file, a link or a folder. A folder is moved aside first, so that nobody sees half of it."""
    with contextlib.suppress(FileNotFoundError):
        if path.is_symlink() or not path.is_dir():
            path.unlink()
        else:
            with tempfile.TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as aside:
                path.rename(aside)
