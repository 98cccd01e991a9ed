"""Where mradvisor keeps things: under MRADVISOR_HOME, or else in the XDG folders. Standard library only."""

import os
import re
from pathlib import Path

from mradvisor.model.errors import AdvisorError

PACKAGE = Path(__file__).parent


def _folder(xdg_variable: str, default: str) -> Path:
    if home := os.environ.get("MRADVISOR_HOME"):
        return Path(home).absolute()
    return Path(os.environ.get(xdg_variable) or Path.home() / default, "mradvisor")


def data() -> Path:
    """The database, and each run's rendered settings."""
    return _folder("XDG_DATA_HOME", ".local/share")


def run_folder(run_id: str) -> Path:
    return data() / "runs" / run_id


def cache() -> Path:
    """What can be made again: fetched jars, compiled shims, probes' scratch folders."""
    return _folder("XDG_CACHE_HOME", ".cache")


def scratch() -> Path:
    folder = (cache() / "scratch").resolve()
    return folder if is_plain(folder) else plain() / "scratch"


def is_plain(path: Path) -> bool:
    """Hadoop's script splits its options at spaces, and its tasks lose files in a folder whose name needs escaping."""
    return not re.search(r"[^\w./+@-]", str(path), re.ASCII)


def plain() -> Path:
    """A private folder with a plain name, for a home that has none."""
    folder = Path(f"/tmp/mradvisor-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if (status := folder.lstat()).st_uid != os.getuid() or status.st_mode & 0o077:
        raise AdvisorError(f"{folder} is not private; remove it, or choose an MRADVISOR_HOME with no space in its name")
    return folder


def shipped(name: str) -> Path:
    """A top-level folder of the project, which the wheel carries inside the package."""
    return PACKAGE / name if (PACKAGE / name).is_dir() else PACKAGE.parent / name


def config() -> Path:
    return _folder("XDG_CONFIG_HOME", ".config")
