"""Making references, and the demo and its data."""
