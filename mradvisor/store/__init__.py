"""SQLite: references, profiles and runs."""
