"""mradvisor: a drop-in for `hadoop jar` that probes, tunes and launches MapReduce jobs."""
