"""The typer commands. Thin: each reads its arguments, calls one thing, and prints."""
