"""Frozen records, the table of Hadoop's settings, named reasons and errors. Nothing here does I/O."""
