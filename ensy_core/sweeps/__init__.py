"""One task over every combination of a plan, on this machine or a cluster, into one table."""
