"""Where mradvisor keeps things: under MRADVISOR_HOME, or else in the XDG folders. Standard library only."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parent


def _folder(xdg_variable: str, default: str) -> Path:
    if home := os.environ.get("MRADVISOR_HOME"):
        return Path(home).absolute()
    return Path(os.environ.get(xdg_variable) or Path.home() / default, "mradvisor")


def data() -> Path:
    """The database, and each run's rendered settings."""
    return _folder("XDG_DATA_HOME", ".local/share")


def cache() -> Path:
    """What can be made again: fetched jars, compiled shims, probes' scratch folders."""
    return _folder("XDG_CACHE_HOME", ".cache")


def shipped(name: str) -> Path:
    """A top-level folder of the project, which the wheel carries inside the package."""
    return PACKAGE / name if (PACKAGE / name).is_dir() else PACKAGE.parent / name


def config() -> Path:
    return _folder("XDG_CONFIG_HOME", ".config")
