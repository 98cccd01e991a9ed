"""A -D option on the command line that never reached the job."""

from collections.abc import Iterator

from mradvisor.findings.seen import Found, Seen


def find(seen: Seen) -> Iterator[Found]:
    if names := seen.setup.ignored_options:
        yield Found(
            f"the job does not have the value that -D gave for {', '.join(names)}",
            "put -D before the driver's own arguments, and check that the driver does not set it again"
            if seen.setup.takes_options
            else "run the driver through ToolRunner.run, and make its job with Job.getInstance(getConf())",
        )
