"""A `hadoop` command in, the shim compiled against its jars out. Standard library only.

The build is cached by the sources' content, the Hadoop installation and the JDK.
"""

import hashlib
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from mradvisor import places
from mradvisor.hadoop.embedded import publish
from mradvisor.model.errors import AdvisorError

SOURCES = Path(__file__).parent / "java/mradvisor"
PREBUILT = places.PACKAGE / "prebuilt"
PROVIDERS = "META-INF/services/org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider"


def build(hadoop: list[str]) -> Path:
    """The folder that holds shim.jar."""
    prebuilt = PREBUILT / _key(hadoop[0], "")
    if prebuilt.is_dir():
        return prebuilt
    return _build(hadoop, places.cache() / "shims" / _key(hadoop[0], os.environ.get("JAVA_HOME", "")))


def prebuild(hadoop: list[str]) -> Path:
    """Into the package, for every user of this Hadoop. Java 8 bytecode runs on whichever Java they have."""
    folder = _build(hadoop, PREBUILT / _key(hadoop[0], ""))
    for path in PREBUILT, folder, *folder.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)
    return folder


def _build(hadoop: list[str], folder: Path) -> Path:
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as work:
            _compile(hadoop, Path(work))
            publish(Path(work, "shim"), folder)
    return folder


def _key(command: str, java_home: str) -> str:
    """Changes with the sources and with an upgrade of Hadoop, and costs no process to find out."""
    script = Path(command).resolve()
    jars = sorted(jar.name for jar in script.parents[1].glob("share/hadoop/mapreduce/hadoop-mapreduce-client-core*"))
    digest = hashlib.sha256(repr((str(script), script.read_bytes(), jars, java_home)).encode())
    for source in (Path(__file__), *sorted(SOURCES.glob("*.java"))):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def _javac() -> str | None:
    home = os.environ.get("JAVA_HOME")
    return (home and shutil.which("javac", path=f"{home}/bin")) or shutil.which("javac")


def _compile(hadoop: list[str], work: Path) -> None:
    if not (javac := _javac()):
        raise AdvisorError("no javac to compile the shim with; install a JDK, or set JAVA_HOME to one")
    listed = subprocess.run([*hadoop, "classpath"], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if listed.returncode or not listed.stdout.strip():
        raise AdvisorError(f"`hadoop classpath` failed: {listed.stderr.strip()[-200:]}")
    (classes := work / "classes").mkdir()
    quick = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-nowarn"]
    class_path = listed.stdout.splitlines()[-1]
    command = [
        javac,
        *quick,
        "-source",
        "8",
        "-target",
        "8",
        "-cp",
        class_path,
        "-d",
        str(classes),
        *map(str, SOURCES.glob("*.java")),
    ]
    compiled = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if compiled.returncode:
        first = next((line for line in compiled.stderr.splitlines() if "error" in line), compiled.stderr[:200])
        raise AdvisorError(f"the shim does not compile against this Hadoop: {first.rpartition('.java:')[2]}")
    providers = work / "shim/first" / PROVIDERS
    providers.parent.mkdir(parents=True)
    providers.write_text("mradvisor.Hook\n")
    # For `hadoop jar` to run a class of the shim's. Given the shim itself, a child-first loader would load it again.
    with zipfile.ZipFile(work / "shim/empty.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\n")
    with zipfile.ZipFile(work / "shim/shim.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\nPremain-Class: mradvisor.Agent\n")
        for file in classes.rglob("*.class"):
            jar.write(file, file.relative_to(classes))


def agent_option(shim: Path, pipes: str) -> str:
    return f"-javaagent:{_plain(shim)}/shim.jar={pipes}"


def hooked(hadoop: list[str], environment: dict[str, str], shim: Path, pipes: str) -> dict[str, str]:
    """The environment in which Hadoop's script starts a JVM with the shim in it.

    ServiceLoader reads the boot class path first, so the hook is the first provider and no class path is reordered.
    A site's hadoop-env.sh may overwrite either variable, and Hadoop 2 reads only the first.
    """
    options = f"-Xbootclasspath/a:{_plain(shim)}/first {agent_option(shim, pipes)}"
    client, jar = "HADOOP_CLIENT_OPTS", "HADOOP_JAR_OPTS"
    if Path(hadoop[0]).name == "yarn":  # It has a pair of its own, and uses only one of each kind.
        client = "YARN_CLIENT_OPTS" if environment.get("YARN_CLIENT_OPTS") else client
        jar = jar if environment.get(jar) else "YARN_JAR_OPTS"
    return environment | {name: f"{environment.get(name, '')} {options}".strip() for name in (client, jar)}


def _plain(shim: Path) -> Path:
    """Hadoop's script splits options at spaces, so a path that has one is reached through a link that has none."""
    if places.is_plain(shim):
        return shim
    link = places.plain() / hashlib.sha256(bytes(shim)).hexdigest()[:16]
    if not link.is_symlink():
        link.symlink_to(shim)
    return link
