"""Profile and references in, the nearest reference out. Pure."""
