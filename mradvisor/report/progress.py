"""A progress bar on stderr, where that is a terminal."""

import contextlib
import sys
from collections.abc import Callable, Iterator

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn


@contextlib.contextmanager
def bar(label: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share done. The bar is gone when the block ends."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    columns = TextColumn(f"mradvisor: {label}"), BarColumn(), TaskProgressColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as progress:
        task = progress.add_task("", total=1)
        yield lambda share: progress.update(task, completed=share, refresh=True)
