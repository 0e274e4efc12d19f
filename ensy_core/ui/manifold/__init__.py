"""The parts of the Manifold and Metrics Grid pages."""
