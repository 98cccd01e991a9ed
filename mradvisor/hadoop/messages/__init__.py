"""The one schema of what Python and the shim say to each other. codegen.py makes the Java classes from it."""
