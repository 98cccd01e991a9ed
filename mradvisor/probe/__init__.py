"""Profiles a job by running its own code, contained, on a small sample."""
