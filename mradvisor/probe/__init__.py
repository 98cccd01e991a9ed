"""Job in, profile out: the job's own code, run contained on a small sample."""
