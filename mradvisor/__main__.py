"""Is the command ours or Hadoop's? Standard library only, so that Hadoop's own commands lose no time here."""

import os
import sys

from mradvisor import launch
from mradvisor.hadoop import locate
from mradvisor.model.errors import AdvisorError, cause, say
lazy from mradvisor.cli.app import run

OURS = {"advise", "verify", "report", "scan", "runs", "pin", "db", "demo"}
OURS |= {"doctor", "hook", "unhook", "link", "unlink", "prebuild"}
OUR_FLAGS = {"-h", "--help", "--version", "--install-completion", "--show-completion"}
# From hadoop_parse_args in Apache's hadoop-functions.sh.
HADOOP_OPTIONS = {"--config", "--loglevel", "--daemon", "--hosts", "--hostnames"}
HADOOP_FLAGS = {"--debug", "--buildpaths", "--workers", "--reexec"}
PROBING = "auto", "always", "never"


def parse(words: list[str]) -> tuple[list[str], dict[str, str | bool], list[str]]:
    """Splits off what stands before the subcommand: Hadoop's options, and ours."""
    theirs: list[str] = []
    ours: dict[str, str | bool] = {}
    rest = list(words)
    while rest:
        name, equals, value = rest[0].partition("=")
        if name == "--probe":
            ours["probing"] = value if equals else "".join(rest[1:2])
            if ours["probing"] not in PROBING:
                raise AdvisorError(f"--probe takes auto, always or never, not {ours['probing']!r}")
            del rest[: 1 if equals else 2]
        elif rest[0] in ("--allow-layout", "--allow-reorder", "--allow-uncontained"):
            ours[rest.pop(0)[2:].replace("-", "_")] = True
        elif rest[0] in HADOOP_OPTIONS | HADOOP_FLAGS:
            count = 2 if rest[0] in HADOOP_OPTIONS else 1
            theirs += rest[:count]
            del rest[:count]
        else:
            break
    return theirs, ours, rest


def main() -> None:
    try:
        linked = os.environ.pop("MRADVISOR_LINKED", None)  # The real command, from a script of `mradvisor link`.
        theirs, ours, rest = parse(sys.argv[1:])
        if not linked and (not rest or rest[0] in OURS | OUR_FLAGS):
            run(theirs, ours, rest)
        launch.run([linked or str(locate.find()), *theirs], rest, ours)
    except (AdvisorError, OSError) as error:
        say(cause(error))
        sys.exit(error.exit_code if isinstance(error, AdvisorError) else 1)
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
