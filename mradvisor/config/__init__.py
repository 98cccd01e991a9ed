"""Finds and loads the site's and the user's config files."""

import os
from pathlib import Path

from mradvisor import places
from mradvisor.config.policy import Config
from mradvisor.config.reading import read

__all__ = ["SITE_FILE", "Config", "load", "paths", "read"]

SITE_FILE = Path("/etc/mradvisor.toml")


def paths() -> list[Path]:
    """List where config files may be, the site's first."""
    site_files = [SITE_FILE]
    # The variable only adds a file, so that a user cannot escape the one in /etc.
    if named := os.environ.get("MRADVISOR_SITE_CONFIG"):
        site_files.append(Path(named))
    return [*site_files, places.config() / "config.toml"]


def load() -> Config:
    return Config(files=tuple(read(path) for path in paths() if path.exists()))
