"""Shows progress on stderr."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from mradvisor.model.errors import say

LINE_SECONDS = 5


@contextlib.contextmanager
def bar(label: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share done. Only a terminal gets the bar, which is gone at the end."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    columns = TextColumn(f"mradvisor: {label}"), BarColumn(), TaskProgressColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as progress:
        task = progress.add_task("", total=1)
        yield lambda share: progress.update(task, completed=share, refresh=True)


@contextlib.contextmanager
def counter(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the number done. A log gets a line now and then, in place of the bar."""
    if total and sys.stderr.isatty():
        with bar(f"{total:,} {label}") as show:
            yield lambda done: show(done / total)
        return
    said_at = time.monotonic()

    def log(done: int) -> None:
        nonlocal said_at
        if time.monotonic() - said_at >= LINE_SECONDS:
            say(f"{done:,} of {total:,} {label}")
            said_at = time.monotonic()

    yield log
