"""Job, profile, match and cluster in, plan out. Pure."""
