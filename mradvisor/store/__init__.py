"""SQLite: references, profiles, runs, and what the spill model has learned."""
