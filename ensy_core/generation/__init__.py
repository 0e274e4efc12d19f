"""What a causal model may say next: the vector field, the swarm and the thought sphere, on one runner."""
