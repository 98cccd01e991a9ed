"""What the commands have in common."""

import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from mradvisor.hadoop import locate

if TYPE_CHECKING:
    from mradvisor.session import Options

# Everything from the jar on belongs to the driver, even a word that looks like one of our options.
PASS_THROUGH = {"allow_interspersed_args": False, "ignore_unknown_options": True}
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Command = Annotated[list[str], typer.Argument(metavar="JAR [ARGS]...", help="As for `hadoop jar`.", show_default=False)]


@dataclass(frozen=True)
class Prefix:
    """What stood before the subcommand."""

    hadoop_options: list[str]
    ours: dict[str, str | bool]

    def hadoop(self) -> list[str]:
        return [str(locate.find()), *self.hadoop_options]

    def options(self, **more: object) -> "Options":
        from mradvisor.session import Options

        return msgspec.convert(self.ours | {name: value for name, value in more.items() if value}, Options)


def print_json(record: object) -> None:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(record)) + b"\n")
