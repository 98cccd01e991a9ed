"""Learns a Markov chain from a trace of writes, and predicts the share of them that are interfered with."""
