"""What words mean to a space: neighbours, analogies, axes, association tests and SAE features."""
