"""Shows advice as text: a few lines before a job, and the full report."""
