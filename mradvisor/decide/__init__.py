"""Chooses a plan from a job's profile, its match and its cluster. Nothing here does I/O."""
