"""The base of every record: frozen, built by keyword, and checked when it is read back from JSON."""

import msgspec

MB = 1 << 20


class Record(msgspec.Struct, frozen=True, kw_only=True):
    pass
