"""Names the code that is measured, and keeps a copy of it, so that an edit cannot reach a benchmark that is running."""

import compileall
import hashlib
import shutil
import subprocess
from pathlib import Path

from mradvisor.hadoop import cached

PROJECT = Path(__file__).parents[1]
MEASURED = "mradvisor", "templates", "hadoop-conf", "benchmarks"


def current(project: Path = PROJECT) -> str:
    """Give the commit's short hash. Edits that are not committed add a digest of their own."""
    commit = _git(project, "rev-parse", "--short=7", "HEAD").strip()
    if not _git(project, "status", "--porcelain", "--", *MEASURED):
        return commit
    digest = hashlib.sha256()
    for name in _files(project):
        digest.update(name.encode() + b"\0" + (project / name).read_bytes())
    return f"{commit}+{digest.hexdigest()[:6]}"


def code(results: Path, commit: str, project: Path = PROJECT) -> Path:
    """Give the copy of that commit's code. It can be made only while the tree is at the commit."""

    def copy(folder: Path) -> None:
        for name in _files(project):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(project / name, folder / name)
        if current(project) != commit:
            raise SystemExit(f"{results} has no copy of {commit}, and the tree is at {current(project)}")
        compileall.compile_dir(folder / "mradvisor", quiet=2)  # As an install does.

    return cached.kept(results / commit / "code", lambda _: commit, copy)


def _files(project: Path) -> list[str]:
    listed = _git(project, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *MEASURED)
    return sorted({name for name in listed.split("\0") if (project / name).is_file()})


def _git(project: Path, *words: str) -> str:
    done = subprocess.run(["git", "-C", project, *words], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"results are stored by commit, and git says: {done.stderr.strip()}")
    return done.stdout
