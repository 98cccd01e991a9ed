"""Generates small jobs, and checks what the proof grants them against what they notice when they run."""
