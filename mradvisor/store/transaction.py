"""Opens a transaction that may read before it writes."""

import contextlib
from collections.abc import Iterator

from sqlite_utils import Database


@contextlib.contextmanager
def writing(db: Database) -> Iterator[None]:
    """Take the write lock first. SQLite waits for a lock only until a transaction's first read, and later fails."""
    with db.atomic():
        db.execute("update meta set value = value where 0")
        yield
