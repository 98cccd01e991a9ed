"""Removes, renames or changes one stored reference. The caller holds the transaction."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import asdict, replace
from sqlite_utils import Database

from mradvisor.model.errors import AdvisorError
from mradvisor.model.reference import MAX_NOTE_LENGTH, ScaledSettings
from mradvisor.store import database, references


def remove(db: Database, name: str) -> None:
    references.remove(db, name, hides_shipped=name in database.shipped())


def rename(db: Database, name: str, new_name: str) -> None:
    reference = references.get(db, name)
    if references.find(db, new_name):
        raise AdvisorError(f"a reference is named {new_name!r} already; choose another name")
    references.check_name(db, new_name, overwrite=False)
    references.put(db, replace(reference, name=new_name))
    remove(db, name)


def annotate(db: Database, name: str, note: str) -> None:
    if len(note) > MAX_NOTE_LENGTH:
        raise AdvisorError(f"a note has at most {MAX_NOTE_LENGTH:,} characters, and this one has {len(note):,}")
    references.put(db, replace(references.get(db, name), note=note))


def edit(db: Database, name: str, changes: Sequence[str]) -> ScaledSettings:
    """Apply changes of the form KEY=VALUE to the reference's settings, and return the new settings."""
    reference = references.get(db, name)
    values = asdict(reference.settings)
    for change in changes:
        key, equals, value = change.partition("=")
        if not equals or key not in values:
            choices = " or ".join(f"{setting}=N" for setting in values)
            raise AdvisorError(f"{key!r} is not a reference's setting; give {choices}")
        values[key] = None if value.lower() in ("none", "") else value
    try:
        settings = msgspec.convert(values, ScaledSettings, strict=False)
    except msgspec.ValidationError as error:
        raise AdvisorError(f"nothing was changed: {error}") from None
    references.put(db, replace(reference, settings=settings))
    return settings
