"""Advice as text: a few lines before a job, and the full report."""
