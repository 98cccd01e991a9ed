"""What the commands have in common."""

import contextlib
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from msgspec.structs import replace
from sqlite_utils import Database

from mradvisor import config
from mradvisor.hadoop import locate
from mradvisor.model.errors import AdvisorError
from mradvisor.model.policy import Options
from mradvisor.model.reference import Head
from mradvisor.store import database, listings, log, references, shared


def _reference_names(incomplete: str) -> list[str]:
    with contextlib.suppress(AdvisorError):
        return [head.name for head in references.visible(database.connect(), team(), Head)]
    return []


def _run_ids(incomplete: str) -> list[str]:
    with contextlib.suppress(AdvisorError):
        return list(dict.fromkeys(job.run for job in listings.latest(database.connect(), None, 50)))
    return []


# Everything from the jar on belongs to the driver, even a word that looks like one of our options.
PASS_THROUGH = {"allow_interspersed_args": False, "ignore_unknown_options": True}
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Command = Annotated[list[str], typer.Argument(metavar="JAR [ARGS]...", help="As for `hadoop jar`.", show_default=False)]
AnyClient = Annotated[
    list[str], typer.Argument(metavar="JAR|CLASS|streaming|distcp [ARGS]...", help="As for a run.", show_default=False)
]
Arguments = Annotated[list[str], typer.Argument(metavar="ARGS...", help="The tool's own.", show_default=False)]
Name = Annotated[str, typer.Argument(metavar="NAME", autocompletion=_reference_names)]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or its start.", autocompletion=_run_ids)]
JobNumber = Annotated[int | None, typer.Option("--job", min=1, help="Which of the run's jobs, if it has several.")]
Since = Annotated[str | None, typer.Option(metavar="WHEN", help="Only from then on: 12h, 7d, 2w, or a date.")]
Limit = Annotated[int, typer.Option(min=1, max=10**9, help="How many to list.")]


@dataclass
class Prefix:
    """What stood before the subcommand."""

    hadoop_options: list[str]
    ours: dict[str, str | bool]
    shared: bool = False

    def hadoop(self) -> list[str]:
        return [str(locate.find()), *self.hadoop_options]

    def options(self, **more: object) -> Options:
        return msgspec.convert(self.ours | {name: value for name, value in more.items() if value}, Options)

    def reading(self) -> tuple[Database, Database | None]:
        """Give the database that the command is about, and the team's if that lies behind it."""
        return (shared.read(shared_path(), missing_ok=True), None) if self.shared else (database.connect(), team())

    def references[Part: Head](self, part: type[Part], only: str | None = None) -> list[Part]:
        db, behind = self.reading()
        found = references.visible(db, behind, part, only)
        return [replace(head, shared=not head.shipped) for head in found] if self.shared else found

    @contextlib.contextmanager
    def changing(self, action: str, subject: str, detail: str = "") -> Iterator[Database]:
        opened = shared.editing(shared_path()) if self.shared else contextlib.nullcontext(database.connect())
        with opened as db, log.change(db, action, subject, detail):
            yield db


def shared_path() -> Path:
    if named := config.load().policy().shared_db:
        return Path(named)
    raise AdvisorError(f'no shared database is named; put shared_db = "/path/team.db" in {config.SITE_FILE}')


def team() -> Database | None:
    return shared.of_team(config.load().policy().shared_db)


def print_json(record: object) -> None:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(record)) + b"\n")


def check_ours(file: Path) -> None:
    """Replace only a file that we wrote, so that a slip in the arguments loses no jar and no site file."""
    if not file.parent.is_dir():
        raise AdvisorError(f"there is no folder {file.parent} for {file.name}")
    if file.is_file() and file.stat().st_size:
        with file.open("rb") as existing:
            head = existing.read(100)
        if b"Written by mradvisor" not in head:
            raise AdvisorError(f"{file} exists, and mradvisor did not write it; choose another name")


def write_ours(file: Path, text: str) -> None:
    check_ours(file)
    file.write_text(text, encoding="utf-8")


def swap_ours(file: Path, text: str) -> None:
    """Write a file that another program may read at any time, so that it sees all of the old or all of the new."""
    if file.exists() and not file.is_file():
        write_ours(file, text)
        return
    check_ours(file)
    file = file.resolve()
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".") as folder:
        draft = Path(folder, "draft")
        draft.write_text(text, encoding="utf-8")
        if file.exists():
            shutil.copymode(file, draft)
        draft.replace(file)
