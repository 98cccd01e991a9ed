"""Lays out Apache's jars, a configuration and our launcher as a Hadoop home. Standard library only, once it exists."""

import os
import shutil
import tempfile
import zlib
from pathlib import Path

from mradvisor import places
from mradvisor.model.errors import HadoopMissingError

HERE = Path(__file__).parent


def install(pin_file: Path, conf: Path) -> Path:
    """The `hadoop` command of a home made of these jars and this configuration. A change to either gets a new home."""
    if not os.environ.get("JAVA_HOME") and not shutil.which("java"):
        raise HadoopMissingError("no Java found; install a JDK (8 or later), and put it on PATH or set JAVA_HOME")
    parts = [pin_file, HERE / "launcher.sh", *sorted(conf.iterdir())]
    checksum = zlib.crc32(b"".join(part.read_bytes() for part in parts))
    home = places.cache() / "hadoop" / f"{pin_file.stem}-{checksum:08x}"
    if not home.is_dir():
        from mradvisor.hadoop.fetch import fetch

        jars = fetch(pin_file)
        home.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home.parent) as work:
            new = Path(work, "home")
            shutil.copytree(conf, new / "etc/hadoop")
            for folder in "bin", "lib":
                (new / folder).mkdir()
            for jar in jars:
                (new / "lib" / jar.name).symlink_to(Path("../../../jars", jar.name))
            Path(shutil.copy(HERE / "launcher.sh", new / "bin/hadoop")).chmod(0o755)
            publish(new, home)
    return home / "bin/hadoop"


def local_mode() -> Path:
    return install(HERE / "pins/client.txt", places.shipped("hadoop-conf") / "local")


def tool_jars() -> tuple[Path, Path]:
    """Apache's examples jar and streaming jar."""
    from mradvisor.hadoop.fetch import fetch

    examples, streaming = fetch(HERE / "pins/tools.txt")
    return examples, streaming


def publish(new: Path, folder: Path) -> None:
    """Gives a finished folder its name in one step. Losing the race to another process is as good as winning it."""
    try:
        new.rename(folder)
    except OSError:
        if not folder.is_dir():
            raise
