"""Finds the reference that is nearest to a job's profile. It has no side effects."""
