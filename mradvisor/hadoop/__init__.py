"""Finding, fetching and running Hadoop; the shim's Java and the channel to it."""
