"""Frozen records, the table of tunable settings, skip reasons and errors. Nothing here does I/O."""
