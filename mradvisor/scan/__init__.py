"""Reads a cluster's finished jobs once, and works out from them where its memory and time go."""
