"""Proves from a job's bytecode which changes it cannot notice."""
